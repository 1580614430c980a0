//! Java, Kotlin and Scala, with Maven and Gradle.

use super::Harm::*;
use super::List::*;
use super::Nature::{Compile, Missing, Other, Test, Usage};
use super::{Toolchain, rows};

pub const TOOLCHAIN: Toolchain = Toolchain {
    lists: &[
        (Linters, &["ktlint"]),
        (Compilers, &["javac", "kotlinc", "mvn", "mvnw"]),
        (WithSubcommands, &["sbt"]),
        (PackageManagers, &["mvn", "mvnw", "gradle", "gradlew"]),
        (FilterFlags, &["--tests", "-Dtest"]),
        (TaskRunners, &["gradle", "gradlew", "mvn", "mvnw", "sbt", "lein"]),
        (BuildByDefault, &["gradle", "gradlew"]),
        (TestRuns, &["mvn test", "mvn verify", "mvnw test", "mvnw verify"]),
        (Installers, &["sdk"]),
        (BuildTools, &["java_home"]),
    ],
    hazards: &[
        (SkipsCheck, &["gradle,gradlew -x,--exclude-task", "mvn,mvnw -fn,--fail-never,-Dtest=!*", "flyway repair"]),
        (Destroys, &["flyway clean", "liquibase dropall,dropAll,drop-all"]),
    ],
    passed: &["BUILD SUCCESSFUL"],
    failed: &["FAILURE: ", "BUILD FAILED"],
    rows: rows! {
        "gradle", Usage, ["' not found in "], r"Task '(?<subject>[^']+)' not found in .*project",
            "Task 'tests' not found in root project 'app'." => "Task 'tests' not found in root project";
        "javac", Compile, [".java:"], r"^(?<file>\S+\.java):(?<line>\d+): (?<error>error: .+)(?:\n.*\n *\^\n +symbol: +\w+ (?<subject>\w+))?",
            "A.java:3: error: cannot find symbol\n    List x;\n    ^\n  symbol:   class List" => "error: cannot find symbol List";
        "mvn", Compile, [".java:[", ".kt:["], r"^(?:\[ERROR\]|Error:) +(?<file>\S+\.(?:java|kt)):\[(?<line>\d+)(?:,\d+)?\] (?<error>.+)(?:\n.*symbol: +\w+ (?<subject>\w+))?",
            "[ERROR] src/A.java:[3,5] package org.junit does not exist" => "package org.junit does not exist";
        "mvn", Test, ["<<< "], r"^(?:(?:\[ERROR\]|Error:) +)?(?<error>(?<subject>[\w.$]+)(?:\([\w.$, ]*\))?)\S* +(?:-- )?Time elapsed.*<<< (?:FAILURE|ERROR)!\n(?<detail>.*)",
            "[ERROR] com.x.CartTest.addsTax -- Time elapsed: 0.1 s <<< FAILURE!\nexpected: <3>" => "com.x.CartTest.addsTax";
        "mvn", Missing, ["Could not resolve ", "Could not find artifact"], r"Could not (?:resolve (?:dependencies for project|all \w+ for configuration)|find artifact) (?<subject>\S+)",
            "[ERROR] Could not find artifact org.x:y:jar:1.0 in central" => "Could not find artifact org.x:y:jar:1.0";
        "gradle", Test, [" FAILED"], r"^\w[\w.]* > (?<subject>.+) FAILED$",
            "CartTest > addsTax() FAILED\n    AssertionFailedError at CartTest.java:9" => "CartTest > addsTax() FAILED";
        "gradle", Compile, [".kt:"], r"^e: (?:file://)?(?<file>\S+\.kts?):(?<line>\d+):\d+ (?<error>.+)",
            "e: src/A.kt:3:5 Unresolved reference 'total'." => "Unresolved reference 'total'.";
    },
    last_resort: rows! {
        "gradle", Other, ["What went wrong"], r"^\* What went wrong:\n(?<error>.+(?:\n> .+)?)",
            "* What went wrong:\nExecution failed for task ':app:jar'.\n> Duplicate entry" => "Execution failed for task ':app:jar'. > Duplicate entry";
        "mvn", Other, ["Failed to execute goal"], r"Failed to execute goal .*? on project \S+ (?<error>.+?)(?: -> \[Help \d\])?$",
            "[ERROR] Failed to execute goal a:b:1 (x) on project app: Licence headers missing -> [Help 1]" => "Licence headers missing";
    },
    ..Toolchain::EMPTY
};
