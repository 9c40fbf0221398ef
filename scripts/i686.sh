# shellcheck shell=bash
# Builds for 32-bit x86 Linux, and finds a driver for what it builds. Source setup.sh first.

i686_target='i686-unknown-linux-gnu'
# shellcheck disable=SC2154
i686=$root/target/i686

# unpack_debian FOLDER ARCHITECTURE APT_ARGUMENT...: unpacks what that apt command downloads, and installs nothing.
unpack_debian() (
    local packages=$1/packages package
    mkdir -p "$packages"/{lists,archives}/partial && cd "$packages/archives" || exit 1
    local apt=(apt-get -qq -y -o "APT::Architecture=$2" -o "APT::Architectures=$2" -o Dir::State::status=/dev/null
        -o "Dir::State::lists=$packages/lists" -o "Dir::Cache=$packages" -o APT::Sandbox::User=root)
    # One unreachable repository fails the update, though the packages may be in another.
    "${apt[@]}" update >&2 || true
    "${apt[@]}" "${@:3}" >/dev/null || exit 1
    # The C library must be the one that the system's loader belongs to.
    rm -f libc6_*.deb
    for package in *.deb; do
        dpkg-deb --extract "$package" "$1" || exit 1
    done
    rm -r "$packages"
)

has_own_i686() { [[ -d $(rustc --print target-libdir --target "$i686_target") ]]; }

# Your Rust, if it has the target, and else Debian's.
install_i686_rust() {
    need "a C linker for 32 bits" gcc-multilib
    if has_own_i686 || [[ -x $i686/rustc ]]; then return; fi
    has apt-get || fail "this needs Rust's library for 32 bits: rustup target add $i686_target"
    say "Downloading Debian's Rust to $i686"
    local rust=$i686/rust
    unpack_debian "$rust" amd64 install --download-only --no-install-recommends libstd-rust-web-dev
    unpack_debian "$rust" amd64 download rustc-web
    unpack_debian "$rust" i386 download libstd-rust-web-dev
    # shellcheck disable=SC2016
    printf '%s\n' '#!/bin/sh' 'usr=$(dirname "$0")/rust/usr' \
        'LD_LIBRARY_PATH=$usr/lib/x86_64-linux-gnu exec "$usr/bin/rustc" --sysroot "$usr" "$@"' >"$i686/rustc"
    chmod +x "$i686/rustc"
}

# i686_cargo COMMAND ARGUMENT...
i686_cargo() {
    local compiler=()
    has_own_i686 || compiler=("RUSTC=$i686/rustc")
    env "${compiler[@]}" CARGO_TARGET_DIR="$i686/target" CARGO_TARGET_I686_UNKNOWN_LINUX_GNU_LINKER=gcc \
        cargo "$1" --quiet --locked --target "$i686_target" "${@:2}"
}

i686_tests=(--lib --test render --test sprites --test capture --test models --test memory --test kit)

# All that scripts/test-on runs.
build_for_i686() {
    i686_cargo test --no-run "${i686_tests[@]}"
    i686_cargo build --bins --example scene --example sokobomber
}

# Sets `i686_driver` to the variables that give a 32-bit program the loader, lavapipe and the validation layer.
# shellcheck disable=SC2034
unpack_i686_driver() {
    local vulkan=$i686/vulkan
    local manifest=$vulkan/usr/share/vulkan/icd.d/lvp_icd.i686.json
    if [[ ! -f $vulkan/lavapipe.json ]]; then
        say "Downloading the 32-bit Vulkan loader, lavapipe and the validation layer to $vulkan"
        unpack_debian "$vulkan" i386 install --download-only --no-install-recommends \
            libvulkan1 mesa-vulkan-drivers vulkan-validationlayers
        sed 's|/usr/lib/i386-linux-gnu/||' "$manifest" >"$vulkan/lavapipe.json"
    fi
    i686_driver=("LD_LIBRARY_PATH=$vulkan/usr/lib/i386-linux-gnu:$vulkan/lib/i386-linux-gnu"
        "VK_DRIVER_FILES=$vulkan/lavapipe.json" "VK_LAYER_PATH=$vulkan/usr/share/vulkan/explicit_layer.d")
}
