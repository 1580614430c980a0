//! C, C++, Swift and Zig, and their build systems.

use super::Harm::*;
use super::List::*;
use super::Nature::{Compile, Lint, Missing, Other, Test, Usage};
use super::{Toolchain, rows};

pub const TOOLCHAIN: Toolchain = Toolchain {
    lists: &[
        (Testers, &["ctest"]),
        (Linters, &["clang-tidy", "swiftlint"]),
        (Formatters, &["clang-format", "swiftformat"]),
        (Compilers, &["gcc", "g++", "cc", "c++", "clang", "clang++", "swiftc", "cmake", "ninja", "meson"]),
        (WithSubcommands, &["make", "swift", "zig", "bazel"]),
        (Everyday, &["xcodebuild"]),
        (AlsoWords, &["make", "swift"]),
        (TaskRunners, &["make", "gmake", "bazel", "cmake", "ninja", "meson", "xcodebuild", "zig"]),
        (BuildByDefault, &["make"]),
        (LeadingOptions, &["make"]),
        (Installers, &["swift", "pod", "vcpkg", "conan"]),
        (BuildTools, &["autoreconf", "autoconf", "automake", "pkg-config", "xcodegen", "xcode-select"]),
    ],
    wrappers: &["xcrun"],
    hazards: &[(SkipsCheck, &["make -i,CFLAGS=-w,CXXFLAGS=-w"])],
    failed: &["compilation terminated"],
    epilogue: &["ld returned 1", "subcommand failed", ": Leaving directory", ": *** ["],
    rows: rows! {
        "make", Usage, ["No rule to make target"], r"No rule to make target [`'](?<subject>[^']+)'[^.\n]*",
            "make: *** No rule to make target 'tests'.  Stop." => "No rule to make target 'tests'";
        "cc", Missing, ["fatal error: "], r"^ *(?<file>[^\s:]+):(?<line>\d+):\d+: (?<error>fatal error: '?(?<subject>[^\s:']+)(?:: No such file or directory|' file not found))",
            "a.c:1:10: fatal error: zlib.h: No such file or directory" => "fatal error: zlib.h: No such file or directory";
        "cc", Missing, ["undefined reference to", "cannot find -l", ", referenced from:"], r#"(?:undefined reference to [`'](?<subject>[^'\n]+)'|cannot find -l\w+|"_\w+", referenced from:)"#,
            "a.c:(.text+0x1f): undefined reference to `sqrt'" => "undefined reference to `sqrt'";
        "cc", Lint, ["[-Werror"], r"^(?<file>[^\s:]+):(?<line>\d+):\d+: (?<error>error: .+ \[-Werror[=,](?<lint>[\w=-]+)\])$",
            "a.c:3:7: error: unused variable 'n' [-Werror=unused-variable]" => "error: unused variable 'n' [-Werror=unused-variable]";
        "cc", Compile, ["error: "], r"^ *(?<file>[^\s:]+\.\w+):(?<line>\d+):(?:\d+:)? (?<error>(?:fatal )?error: .+)",
            "a.c:4:3: error: 'totl' undeclared (first use in this function)" => "error: 'totl' undeclared (first use in this function)";
        "cmake", Other, ["CMake Error at "], r"^CMake Error at (?<file>[^\s:]+):(?<line>\d+) \(\w+\):\n +(?<error>.+(?:\n\n {4,}\S+)?)",
            "CMake Error at CMakeLists.txt:3 (add_executable):\n  Cannot find source file:\n\n    mian.c" => "Cannot find source file: mian.c";
        "ctest", Test, [" (Failed)", " (Timeout)", " (SEGFAULT)", " (Subprocess aborted)"], r"^\t +\d+ - (?<error>(?<subject>\S+) \((?:Failed|Timeout|SEGFAULT|Subprocess aborted)\))",
            "The following tests FAILED:\n\t  1 - adds_tax (Failed)" => "adds_tax (Failed)";
        "make", Compile, ["missing separator"], r"^(?<file>[^\s:]+):(?<line>\d+): \*\*\* (?<error>missing separator)",
            "Makefile:2: *** missing separator.  Stop." => "missing separator";
        "zig", Test, ["FAIL ("], r"^\d+/\d+ (?<error>\S*test\.(?<subject>.+?))\.\.\.(?:(?<detail>.+)\n)?FAIL \(",
            "1/1 cart.test.adds tax...expected 2, found 0\nFAIL (TestExpectedEqual)" => "cart.test.adds tax";
    },
    ..Toolchain::EMPTY
};
