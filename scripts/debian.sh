#!/usr/bin/env bash
# Fetches from the machine's own Debian mirror into the build folder, without touching the system.
#   debian.sh phpunit          unpacks Debian 13's PHPUnit 11 as target/phpunit11/phpunit
#   debian.sh source NAME DIR  unpacks a source package of Debian 12
set -euo pipefail
target=$(cd "$(dirname "$0")/.." && pwd)/target

# use TYPE SUITE: gives apt a state of its own, which lists only that suite.
use() {
  local state="$target/apt/$1-$2" mirror
  # shellcheck disable=SC2016
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | awk '/\/debian\/$/ && !seen++')
  mkdir -p "$state/lists/partial" "$state/cache"
  echo "$1 [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $2 main" >"$state/sources.list"
  options=(-qq -o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=/dev/null
    -o "Dir::State::Lists=$state/lists" -o Dir::State::Status=/dev/null -o "Dir::Cache=$state/cache"
    -o "APT::Sandbox::User=$(id -un)")
  apt-get "${options[@]}" update
}

downloads=$(mktemp -d)
trap 'rm -rf "$downloads"' EXIT
cd "$downloads"

if [ "$1" = source ]; then
  use deb-src bookworm
  apt-get "${options[@]}" source --download-only "$2"
  tar --extract --strip-components=1 --no-same-owner --directory "$3" --file ./*.orig.tar.*z
  exit
fi

use deb trixie
root="$target/phpunit11"
apt-get "${options[@]}" install --simulate --no-install-recommends phpunit |
  awk '$1 == "Inst" && $2 ~ /^php(-|unit)/ { print $2 }' | xargs apt-get "${options[@]}" download
for package in ./*.deb; do
  dpkg --extract "$package" "$root"
done
grep -rl /usr/share/php "$root/usr/share/php" | xargs -r sed -i "s|/usr/share/php|$root/usr/share/php|g"
cat >"$root/phpunit" <<PHP
#!/usr/bin/env php
<?php
set_include_path('$root/usr/share/php');
define('PHPUNIT_COMPOSER_INSTALL', '$root/usr/share/php/PHPUnit/Autoload.php');
require PHPUNIT_COMPOSER_INSTALL;
exit((new PHPUnit\\TextUI\\Application())->run(\$_SERVER['argv']));
PHP
chmod +x "$root/phpunit"
