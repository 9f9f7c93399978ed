# shellcheck shell=bash
# Prints the path of this user's class-data archive, with which Java starts in half the time. If
# there is none yet, it fails, and has one made in the background. bin/daybook runs it in a subshell.
#
# Arguments: the java command, daybook.jar, and "client" or "backend".

java=$1 jar=$2 role=$3
[[ $java == */* ]] || { hash "$java" && java=${BASH_CMDS[$java]}; } || exit
cache=${DAYBOOK_CACHE:-/tmp/daybook-cache-$EUID}

# An archive is code, so nobody else may be able to write it. In /tmp, which is sticky, nobody else
# can replace a directory of ours either.
[[ -e $cache ]] || mkdir -m 700 -- "$cache"
[[ $cache == /* && $(stat -c '%u %A' "$cache") == "$EUID drwx------" ]] || exit

# Java's own check of the jars trusts their times, which two releases may share. The name begins
# with what an upgrade in place leaves alone, so that an archive's successor can remove it.
place=$(cksum <<<"$java $jar")
edition=$(stat -L -c '%i %s %z' "$java" "$jar" "${jar%/*}"/lib/*.jar | cksum)
family=$cache/$role-${place% *}
archive=$family-${edition% *}.jsa

make_archive() {
  # The caller may be waiting for a pipe or a lock that we inherited.
  for descriptor in /proc/self/fd/*; do
    descriptor=${descriptor##*/}
    ((descriptor < 3)) || exec {descriptor}>&-
  done
  exec 9>"$family.lock" && flock --nonblock 9 && [[ ! -e $archive ]] || return
  rm -rf "$family"-* && mkdir "$family-draft" && cd "$family-draft" || return
  find "$cache" -maxdepth 1 -regex '.*/\(client\|backend\)-[-0-9]*\.jsa' -atime +7 -delete

  # A site's agents and options are meant for the real run.
  unset JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS
  quietly=(nice timeout --foreground 300 "$java" -Xmx512m -XX:TieredStopAtLevel=1)
  "${quietly[@]}" -XX:DumpLoadedClassList=classes -Ddaybook.rehearse="$role" -jar "$jar" &&
    "${quietly[@]}" -XX:SharedClassListFile=classes -XX:SharedArchiveFile=archive \
      -Xshare:dump -cp "$jar" &&
    sync archive && mv archive "$archive"
  # An empty archive records a failure, which every command would otherwise repeat.
  [[ -e $archive ]] || touch "$archive"
  rm -rf "$family-draft"
}

if [[ ! -e $archive ]]; then
  (exec </dev/null &>/dev/null && make_archive) &
fi
[[ -s $archive ]] && echo "$archive"
