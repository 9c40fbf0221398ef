# shellcheck shell=bash disable=SC2154
# Builds for Windows on Linux, and runs the result under Wine. It is for the tests: a program for users is built on Windows.

windows=$root/target/windows
windows_target=x86_64-pc-windows-msvc

# The standard library of the compiler's own version, MinGW's import libraries, and tests/wine/ in place of Microsoft's.
install_windows_libraries() (
    from_conda windows-std --no-deps "rust-std-$windows_target=$(rustc --version | cut -d ' ' -f 2)"
    mkdir -p "$windows/lib" && cd "$windows/lib" || exit
    local name link=("$(rustc --print target-libdir)/../bin/rust-lld" -flavor link)
    for name in /usr/x86_64-w64-mingw32/lib/lib{advapi32,bcrypt,dbghelp,dwmapi,gdi32,imm32,kernel32,ntdll,ole32,shell32,user32,userenv,uxtheme,ws2_32}.a; do
        ln -sf "$name" "$(basename "${name##*/lib}" .a).lib"
    done
    for name in start bcryptprimitives; do
        echo "#![no_std] core::arch::global_asm!(include_str!(\"$root/tests/wine/$name.s\"));" |
            rustc - --sysroot "$root/target/windows-std" --target "$windows_target" --crate-type lib --emit obj -o "$name.obj"
    done
    "${link[@]}" /lib /machine:x64 "/def:$root/tests/wine/ucrtbase.def" /out:msvcrt.lib
    "${link[@]}" /dll /noentry /export:ProcessPrng bcryptprimitives.obj advapi32.lib /noimplib /out:../bcryptprimitives.dll
)

windows_cargo() {
    local flags=("--sysroot=$root/target/windows-std" -Clinker=rust-lld "-Lnative=$windows/lib" "-Clink-arg=$windows/lib/start.obj")
    CARGO_ENCODED_RUSTFLAGS=$(IFS=$'\x1f' && echo "${flags[*]}") CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUNNER=wine \
        cargo "$1" --quiet --locked --target "$windows_target" "${@:2}"
}

# A Wine of the project's own, which asks for no Mono or Gecko and adds nothing to the user's menus.
export WINEPREFIX=$windows/wine WINEPATH=Z:$windows WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe='
