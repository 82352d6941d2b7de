# shellcheck shell=bash disable=SC2034  # its variables are for the scripts that source it
# Sourced by the other scripts, from the root of the checkout.

if [ "$(uname)" = Darwin ]; then
  tools="$HOME/Library/Caches/tandem-dev"
else
  tools="${XDG_CACHE_HOME:-$HOME/.cache}/tandem-dev"
fi
target="${CARGO_TARGET_DIR:-target}"

fail() {
  echo "error: $*" >&2
  exit 1
}

# install_packages "DEBIAN NAMES" "HOMEBREW NAMES": installs only those that are missing.
install_packages() {
  local package missing=()
  if [ "$(uname)" = Darwin ]; then
    command -v brew >/dev/null || fail "Homebrew is needed to install: $2. See https://brew.sh."
    for package in $2; do
      brew list --versions "$package" >/dev/null || brew install "$package"
    done
  elif command -v apt-get >/dev/null; then
    for package in $1; do
      [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    echo "Installing ${missing[*]}"
    local as_root=(env)
    [ "$(id -u)" = 0 ] || as_root=(sudo env)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
  else
    echo "This is not Debian or Ubuntu; make sure that you have the equivalents of: $1" >&2
  fi
}

# What it takes to build and to run. The window loads the X11 and Wayland libraries when it opens.
install_base() {
  command -v cargo >/dev/null || fail "Rust is not installed. See https://rustup.rs."
  install_packages "build-essential ca-certificates clang cmake espeak-ng libasound2-dev libasound2-plugins
    libclang-dev libwayland-client0 libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0 pkg-config" "cmake espeak-ng"
}

# Builds the release, and sets $tandem to the program to start.
build_release() {
  cargo build --release --locked --bin tandem
  tandem="$target/release/tandem"
  [ "$(uname)" = Darwin ] || return 0
  # macOS grants the microphone to a signed bundle that says why it wants it.
  app="$target/release/Tandem.app"
  rm -rf "$app"
  mkdir -p "$app/Contents/MacOS"
  cp scripts/Info.plist "$app/Contents/"
  cp "$tandem" "$app/Contents/MacOS/"
  codesign --force --sign - "$app"
  tandem="$app/Contents/MacOS/tandem"
}
