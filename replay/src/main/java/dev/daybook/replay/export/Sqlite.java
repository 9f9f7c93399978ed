package dev.daybook.replay.export;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import org.sqlite.SQLiteConfig;
import org.sqlite.util.OSInfo;

/** Opens SQLite files. */
public final class Sqlite {
  private Sqlite() {}

  public static Connection open(Path file, boolean readOnly) throws SQLException {
    // The driver would otherwise unpack its library in /tmp, which many sites mount noexec.
    System.setProperty(
        "org.sqlite.lib.path",
        System.getProperty("java.library.path") + "/sqlite-jdbc-" + OSInfo.getArchName());
    SQLiteConfig config = new SQLiteConfig();
    config.setReadOnly(readOnly);
    config.setGetGeneratedKeys(false);
    config.setTransactionMode(
        readOnly ? SQLiteConfig.TransactionMode.DEFERRED : SQLiteConfig.TransactionMode.IMMEDIATE);
    // As a URI, so that no character of the name is taken for an option.
    return config.createConnection("jdbc:sqlite:" + file.toUri());
  }

  /** The driver's message, without the code that it begins with. */
  public static IOException failure(Path file, SQLException cause) {
    return new IOException(
        file
            + ": "
            + String.valueOf(cause.getMessage()).replaceFirst("(?s)^\\[\\w+] .*?\\((.*)\\)$", "$1"),
        cause);
  }
}
