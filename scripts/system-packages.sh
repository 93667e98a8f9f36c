#!/bin/sh
# Installs what pip cannot, where that needs no password. Otherwise it prints the command.
#   pango: for PDFs, required.    tests: browsers and sound, without which some tests skip.
set -eu

if [ "$1" = pango ]; then
    apt="libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 fonts-dejavu-core" other=pango status=1
else
    has() { command -v "$1" >/dev/null; }
    has chromedriver && has pulseaudio && { has firefox-esr || has firefox; } && exit 0
    apt="--no-install-recommends chromium chromium-driver firefox-esr pulseaudio"
    other="chromium chromedriver firefox pulseaudio" status=0
fi

if command -v apt-get >/dev/null; then
    install="apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq $apt"
elif command -v dnf >/dev/null; then
    install="dnf install -y $other"
elif command -v brew >/dev/null && [ "$1" = pango ]; then
    exec brew install pango
else
    echo "Install $other with your system's package manager." >&2
    exit $status
fi

if [ "$(id -u)" = 0 ]; then
    sh -c "$install" || exit $status
elif sudo -n true 2>/dev/null; then
    sudo sh -c "$install" || exit $status
else
    echo "Missing: $other. Install with: sudo sh -c '$install'" >&2
    exit $status
fi
