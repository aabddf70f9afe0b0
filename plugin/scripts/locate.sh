# shellcheck shell=sh
# Given $root, the plugin's folder, sets $binary, or leaves it empty and says in $advice how to get one.
# It uses only the shell's own commands, because every hook call pays for it.
# shellcheck disable=SC2034,SC2154
read -r version <"$root/version"
installed="${XDG_DATA_HOME:-$HOME/.local/share}/touchstone/$version"
advice="Touchstone's program is not installed. Run \"$root/bin/touchstone-install\" once; it needs Rust."
binary=
folders="$root/native:${CARGO_TARGET_DIR:-$root/../target}/release:$installed/native:$PATH:"
while [ -z "$binary" ] && [ -n "$folders" ]; do
  folder=${folders%%:*} folders=${folders#*:}
  # A plugin's own bin folder holds only the script that led here.
  if [ -x "$folder/touchstone" ] && [ -f "$folder/touchstone" ] && [ ! -e "$folder/touchstone-install" ]; then
    binary="$folder/touchstone"
  fi
done
