# shellcheck shell=bash
# What the scripts share: finding the project, and installing what is missing.

set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

say() { printf '%s\n' "$*" >&2; }
fail() { say "error: $*"; exit 1; }
has() { command -v "$1" >/dev/null; }

has cargo || fail "Rust is needed. Install it with rustup, and run this again."

# apt_install PACKAGE...: installs those that are missing. Fails where there is no apt.
apt_install() {
    has apt-get || return 1
    local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>&1) =~ (^|$'\n')installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    say "Installing ${missing[*]}"
    ((EUID == 0)) || apt=(sudo "${apt[@]}")
    # One unreachable repository fails the update, though the packages may be in another.
    "${apt[@]}" update >&2 || true
    "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null
}

# need DESCRIPTION PACKAGE...: the same, but where it cannot install them it says what is needed
# and goes on, since the system may have that already.
need() {
    apt_install "${@:2}" || say "This needs $1. On Debian: apt install ${*:2}"
}

need_linker() {
    has cc || need "a C linker" gcc libc6-dev
}

need_wine() {
    need "Wine, and MinGW's import libraries" wine wine64 mingw-w64-x86-64-dev
}

# For the feature `gamepads`.
need_udev() {
    [[ $OSTYPE != linux* ]] || need "libudev and pkg-config, for gamepads" libudev-dev pkg-config
}

# Sets `features` to the flags that turn `glsl` on, if shaderc is there or can be installed.
features=()
# shellcheck disable=SC2034
find_shaderc() {
    if [[ -z ${SHADERC_LIB_DIR:-} && -z ${VULKAN_SDK:-} ]]; then
        if apt_install libshaderc-dev glslang-dev spirv-tools g++ binutils; then
            merge_shaderc
        elif ! pkg-config --exists shaderc 2>/dev/null; then
            say "shaderc was not found, so GLSL cannot be compiled. The Vulkan SDK has it."
            return 0
        fi
    fi
    features=(--features glsl)
}

# Debian's libshaderc_combined.a leaves out the libraries that it is meant to combine.
merge_shaderc() {
    export SHADERC_LIB_DIR=$root/target/shaderc
    [[ -f $SHADERC_LIB_DIR/libshaderc_combined.a ]] && return
    local name folder
    folder=/usr/lib/$(g++ -print-multiarch)
    mkdir -p "$SHADERC_LIB_DIR"
    {
        echo "create merging.a"
        for name in shaderc_combined glslang MachineIndependent GenericCodeGen OSDependent \
            OGLCompiler SPIRV SPIRV-Tools-opt SPIRV-Tools; do
            if [[ -f $folder/lib$name.a ]]; then echo "addlib $folder/lib$name.a"; fi
        done
        echo save
    } | (cd "$SHADERC_LIB_DIR" && ar -M && mv merging.a libshaderc_combined.a)
}

# What winit opens at run time under X11.
# shellcheck disable=SC2034
x11_libraries=(libxkbcommon-x11-0 libxcursor1 libxi6 libxrandr2 libx11-xcb1)

# from_conda FOLDER PACKAGE...: installs them under target/, unless they are there.
from_conda() {
    [[ -f $root/target/$1/installed && $(<"$root/target/$1/installed") == "$*" ]] && return
    say "Installing ${*:2} in target/$1"
    rm -rf "$root/target/$1"
    micromamba create --quiet --yes --prefix "$root/target/$1" --channel conda-forge "${@:2}" >/dev/null
    echo "$*" >"$root/target/$1/installed"
}

# The Rust that Cargo.toml names, with the standard libraries of Windows and macOS.
oldest_rust=$root/target/oldest-rust
other_systems=(x86_64-pc-windows-msvc aarch64-apple-darwin)
install_oldest_rust() {
    local version
    version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' "$root/Cargo.toml")
    from_conda oldest-rust "rust=$version.0" "${other_systems[@]/#/rust-std-}"
}

oldest_cargo() {
    PATH=$oldest_rust/bin:$PATH CARGO_TARGET_DIR=$oldest_rust/target cargo "$@"
}

# A far newer lavapipe and validation layer than Debian's.
newer_vulkan=$root/target/newer-vulkan
# shellcheck disable=SC2034
newer_driver=$newer_vulkan/share/vulkan/icd.d/lvp_icd.$(uname -m).json
install_newer_vulkan() {
    from_conda newer-vulkan mesa-lavapipe vulkan-validation-layers
}

# Mesa 25 from Debian's backports, unpacked and not installed: AMD's driver RADV, the drm-shim that stands in
# for its card, and a lavapipe with descriptor indexing. Fails on other systems.
newer_mesa=$root/target/newer-mesa
unpack_newer_mesa() (
    [[ -f $newer_mesa/radeon_icd.json ]] && exit
    has apt-get || exit 1
    # shellcheck disable=SC2016
    read -r mirror < <(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 'Codename: bookworm') || exit 1
    say "Downloading Mesa 25 to $newer_mesa"
    local packages=$newer_mesa/packages package
    mkdir -p "$packages/lists/partial" && cd "$packages" || exit 1
    echo "deb $mirror bookworm-backports main" >sources.list
    local apt=(apt-get -qq -o "Dir::Etc::sourcelist=$packages/sources.list" -o Dir::Etc::sourceparts=-
        -o "Dir::State::lists=$packages/lists" -o "Dir::Cache=$packages" -o APT::Sandbox::User=root)
    "${apt[@]}" update >&2 &&
        "${apt[@]}" download {mesa-drm-shim,mesa-vulkan-drivers,libdrm2,libdrm-amdgpu1}/bookworm-backports || exit 1
    for package in *.deb; do
        dpkg-deb --extract "$package" . || exit 1
    done
    mv usr/lib/*/lib{drm*,amdgpu_noop_drm_shim.so,vulkan_{lvp,radeon}.so} usr/share/vulkan/icd.d/{lvp,radeon}_icd.json .. &&
        cd .. && rm -r packages
)

# SwiftShader, a second software driver, and Khronos's mock driver, which does no work. Debian has both inside
# Chromium's package, so that is unpacked and not installed. Fails on other systems.
chromium_drivers=$root/target/chromium-drivers
unpack_chromium_drivers() (
    [[ -f $chromium_drivers/swiftshader.json ]] && exit
    has apt-get || exit 1
    say "Downloading chromium-common, for its Vulkan drivers"
    mkdir -p "$chromium_drivers" && cd "$chromium_drivers" || exit 1
    apt-get -qq -o APT::Sandbox::User=root download chromium-common &&
        dpkg-deb --fsys-tarfile chromium-common_*.deb |
        tar -x --wildcards --transform 's|.*/||' '*/libVkICD_mock_icd.so' '*/libvk_swiftshader.so' &&
        rm chromium-common_*.deb || exit 1
    local manifest='{"file_format_version": "1.0.1", "ICD": {"library_path": "./LIBRARY", "api_version": "1.3.0"}}'
    echo "${manifest/LIBRARY/libVkICD_mock_icd.so}" >null.json
    echo "${manifest/LIBRARY/libvk_swiftshader.so}" >swiftshader.json
)

# A display of the script's own, until it exits.
start_xvfb() {
    local number
    unset WAYLAND_DISPLAY
    exec 3< <(exec Xvfb -displayfd 1 -noreset -screen 0 1280x1024x24 2>/dev/null)
    xvfb=$!
    trap 'kill $xvfb' EXIT
    read -r -u 3 number
    export DISPLAY=:$number
}

# build_examples FLAG...: and the programs. Only `shader` and `surface` get shaderc.
build_examples() {
    find_shaderc
    ((${#features[@]})) || fail "the examples \`shader\` and \`surface\` need shaderc"
    cargo build --quiet --locked "$@" --bins --examples
    [[ $1 == --release ]] || set --
    cargo build --quiet --locked "$@" "${features[@]}" --example shader --example surface
}
