#!/bin/sh
# Checks that wheels alone install fspk, with its cluster and sign extras, on
# each platform and Python that it supports.
#   sh scripts/check-platforms.sh UV
set -u

status=0
for platform in x86_64-manylinux_2_28 aarch64-manylinux_2_28 x86_64-pc-windows-msvc \
    aarch64-apple-darwin x86_64-apple-darwin; do
    for python in 3.11 3.12 3.13 3.14; do
        MACOSX_DEPLOYMENT_TARGET=14.0 "$1" pip compile --quiet --only-binary :all: \
            --python-platform $platform --python-version $python \
            --extra cluster --extra sign pyproject.toml >/dev/null ||
            { echo "fspk does not resolve for Python $python on $platform." >&2; status=1; }
    done
done
exit $status
