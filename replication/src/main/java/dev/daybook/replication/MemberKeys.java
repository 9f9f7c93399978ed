package dev.daybook.replication;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Collectors;
import javax.net.ssl.KeyManagerFactory;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.grpc.GrpcConfigKeys;
import org.apache.ratis.grpc.GrpcTlsConfig;
import org.apache.ratis.protocol.RaftGroupId;

/**
 * One member's key, and the certificate of every member. Each signs its own, and only those very
 * certificates are trusted. So there is no authority whose key could be stolen, and nothing
 * expires.
 */
final class MemberKeys {
  private static final String KEY = "key.pem";
  private static final String CERTIFICATE = "certificate.pem";
  private static final String GROUP = "group.pem";

  /** Java's key stores need one, though these last only a moment. */
  private static final String PASSWORD = "daybook";

  private final X509Certificate own;
  private final List<X509Certificate> group;
  private final GrpcTlsConfig tls;
  private final RaftGroupId groupId;

  private MemberKeys(PrivateKey key, X509Certificate own, List<X509Certificate> group)
      throws IOException, GeneralSecurityException {
    this.own = own;
    this.group = group;
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    store.setKeyEntry("own", key, PASSWORD.toCharArray(), new X509Certificate[] {own});
    KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(store, PASSWORD.toCharArray());
    tls = new GrpcTlsConfig(keys.getKeyManagers()[0], new PinnedTrust(group), true);
    groupId = RaftGroupId.valueOf(UUID.nameUUIDFromBytes(group.get(0).getEncoded()));
  }

  /** Each directory has its member's name. */
  static void createAll(List<Path> directories) throws IOException {
    StringBuilder group = new StringBuilder();
    for (Path directory : directories) {
      try {
        KeyStore.PrivateKeyEntry entry = generate(directory);
        String certificate = pem("CERTIFICATE", entry.getCertificate().getEncoded());
        Path key =
            Files.createFile(
                directory.resolve(KEY),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        Files.writeString(key, pem("PRIVATE KEY", entry.getPrivateKey().getEncoded()));
        Files.writeString(directory.resolve(CERTIFICATE), certificate);
        group.append(certificate);
      } catch (GeneralSecurityException e) {
        throw new IOException("cannot make the keys of " + directory + ": " + e.getMessage(), e);
      }
    }
    for (Path directory : directories) {
      Files.writeString(directory.resolve(GROUP), group);
    }
  }

  /** Java has no API that makes a certificate, but every runtime has this program. */
  private static KeyStore.PrivateKeyEntry generate(Path directory)
      throws IOException, GeneralSecurityException {
    Path store = directory.resolve("new.p12").toAbsolutePath();
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
    command.addAll(List.of("-genkeypair", "-alias", "own", "-keyalg", "EC", "-validity", "36500"));
    command.addAll(List.of("-dname", "CN=" + directory.getFileName()));
    command.addAll(List.of("-keystore", store.toString(), "-storepass", PASSWORD));
    Process keytool = new ProcessBuilder(command).redirectErrorStream(true).start();
    String said = new String(keytool.getInputStream().readAllBytes(), UTF_8);
    if (keytool.onExit().join().exitValue() != 0) {
      throw new GeneralSecurityException(said.strip());
    }
    try {
      return (KeyStore.PrivateKeyEntry)
          KeyStore.getInstance(store.toFile(), PASSWORD.toCharArray())
              .getEntry("own", new KeyStore.PasswordProtection(PASSWORD.toCharArray()));
    } finally {
      Files.delete(store);
    }
  }

  private static String pem(String label, byte[] content) {
    return "-----BEGIN %s-----\n%s\n-----END %s-----\n"
        .formatted(
            label, Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(content), label);
  }

  static MemberKeys read(Path directory) throws IOException {
    Path file = directory.resolve(KEY);
    if (!PosixFilePermissions.toString(Files.getPosixFilePermissions(file)).endsWith("------")) {
      throw new IOException(
          file
              + " is open to other users, and gives access to every job's environment; chmod 600 it");
    }
    try {
      byte[] key = Base64.getMimeDecoder().decode(Files.readString(file).replaceAll("-----.*", ""));
      X509Certificate own = certificates(directory.resolve(CERTIFICATE)).get(0);
      List<X509Certificate> group = certificates(directory.resolve(GROUP));
      if (!group.contains(own)) {
        throw new CertificateException(CERTIFICATE + " is not in " + GROUP);
      }
      return new MemberKeys(
          KeyFactory.getInstance("EC").generatePrivate(new PKCS8EncodedKeySpec(key)), own, group);
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      throw new IOException("the keys in " + directory + " are damaged: " + e.getMessage(), e);
    }
  }

  private static List<X509Certificate> certificates(Path file)
      throws IOException, CertificateException {
    try (InputStream in = Files.newInputStream(file)) {
      List<X509Certificate> found =
          CertificateFactory.getInstance("X.509").generateCertificates(in).stream()
              .map(X509Certificate.class::cast)
              .toList();
      if (found.isEmpty()) {
        throw new CertificateException(file.getFileName() + " is empty");
      }
      return found;
    }
  }

  String name() {
    return nameOf(own);
  }

  SortedSet<String> names() {
    return group.stream().map(MemberKeys::nameOf).collect(Collectors.toCollection(TreeSet::new));
  }

  private static String nameOf(X509Certificate certificate) {
    return certificate.getSubjectX500Principal().getName().substring("CN=".length());
  }

  RaftGroupId groupId() {
    return groupId;
  }

  /** For Ratis's servers and clients alike. Both ends of each connection show a certificate. */
  Parameters parameters() {
    Parameters parameters = new Parameters();
    GrpcConfigKeys.TLS.setConf(parameters, tls);
    return parameters;
  }
}
