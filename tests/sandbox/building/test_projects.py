"""The usual tools' projects build as they are, in any encoding, with any sound toolchain."""

import os
import shutil

import pytest
from support import CONFINED, FIRST, needs, needs_full_sandbox, zipped

# Each answers with what its `pick` makes of the first legal move.
C = r"""
#include <stdio.h>
#include <string.h>
int main(void) {
    char line[9999], move[99];
    while (fgets(line, sizeof line, stdin)) {
        sscanf(line, "legal\t%s", move);
        if (!strncmp(line, "arena", 5)) puts("ready");
        if (!strncmp(line, "go", 2)) puts(pick(move));
        fflush(stdout);
    }
}
"""
RUST = r"""
fn main() {
    let (mut line, mut first) = (String::new(), String::new());
    while std::io::stdin().read_line(&mut line).unwrap() > 0 {
        if line.starts_with("arena") { println!("ready"); }
        if line.starts_with("legal") { first = line.split_whitespace().nth(1).unwrap().into(); }
        if line.starts_with("go") { println!("{}", pick(&first)); }
        line.clear();
    }
}
"""
GO = """package main
import ("bufio"; "fmt"; "os"; "strings"; "IMPORT")
func main() {
    first := ""
    for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
        switch words := strings.Fields(lines.Text()); words[0] {
        case "arena": fmt.Println("ready")
        case "legal": first = words[1]
        case "go": fmt.Println(plan.Pick(first))
        }
    }
}
"""
JAVA = """
public class App {
    public static void main(String[] arguments) throws Exception {
        String first = "";
        for (var lines = new java.util.Scanner(System.in); lines.hasNextLine();) {
            String[] words = lines.nextLine().split("\\t");
            if (words[0].equals("arena")) System.out.println("ready");
            if (words[0].equals("legal")) first = words[1];
            if (words[0].equals("go")) System.out.println(pick(first));
        }
    }
    static String pick(String move) throws Exception { PICK return move; }
}
"""
SERVE = """
function serve(pick) {
  let first;
  require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
    const [keyword, field] = line.split("\\t");
    if (keyword === "legal") first = field;
    if (keyword === "arena") console.log("ready");
    if (keyword === "go") console.log(pick(first));
  });
}
"""
WHOLE = {
    "c": "#define pick(move) move\n" + C,
    "rs": "fn pick(first: &str) -> &str { first }\n" + RUST,
    "go": GO.replace('; "IMPORT"', "").replace("plan.Pick", ""),
    "java": JAVA.replace("PICK", ""),
    "js": SERVE + "serve((move) => move);\n",
}
TOOLS = {"c": "gcc", "rs": "rustc", "go": "go", "java": "javac", "js": "node"}
EACH_LANGUAGE = [pytest.param(suffix, marks=needs(tool)) for suffix, tool in TOOLS.items()]
BROKEN = "this is no source"
CARGO = '[package]\nname = "night-owl"\nversion = "0.1.0"\n'
GO_PLAN = "package plan\nfunc Pick(move string) string { return move }\n"
WITH_A_BOOK = "package org.owls.cup;\n" + JAVA.replace(
    "PICK", 'App.class.getResourceAsStream("/book.txt").close();'
)
# Each project's files, of which the first is its main one.
PROJECTS = {
    "cmake": {
        "app/main.cpp": '#include "plan/pick.hpp"\n' + C,
        "CMakeLists.txt": "",
        "src/plan/pick.hpp": "#include <copy.h>\n#define pick(move) copy(move)\n",
        "lib/include/copy.h": 'extern "C" char *copy(char *);\n',
        "lib/include/string.h": BROKEN,
        "lib/copy.c": "char *copy(char *new) { return new; }\n",
        "build/CMakeFiles/3.25/Id.cpp": "int main() {}",
        "cmake-build-debug/_deps/made.cpp": BROKEN,
    },
    "maven": {
        "src/main/java/org/owls/cup/App.java": WITH_A_BOOK,
        "src/main/resources/book.txt": "",
        "src/test/java/org/owls/cup/Checks.java": BROKEN,
        "pom.xml": "<project/>",
        "target/generated-sources/Made.java": BROKEN,
    },
    "gradle": {
        "app/src/main/java/org/owls/cup/App.java": WITH_A_BOOK,
        "app/src/main/resources/book.txt": "",
        "app/build.gradle.kts": "",
        "app/build/distributions/app.zip": "",
        "app/build/generated/Made.java": BROKEN,
        "buildSrc/src/main/java/Plugin.java": BROKEN,
        "settings.gradle.kts": "",
    },
    "cargo-library": {
        "src/main.rs": "use night_owl::pick;\n" + RUST,
        "src/lib.rs": "pub fn pick(first: &str) -> &str { first }\n",
        "Cargo.toml": CARGO + 'edition = "2018"\n',
        "examples/bot.rs": "fn main() {}",
        "target/debug/build/out/bot.rs": "fn main() {}",
    },
    "cargo-2015": {"src/main.rs": "fn async() {}\n" + WHOLE["rs"], "Cargo.toml": CARGO},
    "cargo-2021-unsaid": {"src/main.rs": "async fn one() {}\n" + WHOLE["rs"], "Cargo.toml": CARGO},
    "cargo-workspace": {
        "owl/src/main.rs": "fn async() {}\n" + WHOLE["rs"],
        "owl/Cargo.toml": CARGO + "edition.workspace = true\n",
        "Cargo.toml": '[workspace.package]\nedition = "2015"\n',
    },
    "go-module": {
        "code/cmd/owl/main.go": GO.replace("IMPORT", "example.org/owl/internal/plan"),
        "code/cmd/owl/trial.go": "package main\nfunc main() {}\n",
        "code/internal/plan/plan.go": GO_PLAN,
        "code/go.mod": "module example.org/owl\n\ngo 1.18\n",
        "README.md": "",
    },
    "go-path": {"src/owl/owl.go": GO.replace("IMPORT", "plan"), "src/plan/plan.go": GO_PLAN},
    "npm": {
        "lib/start.js": 'require("./" + "wire")((move) => move);\n',
        "lib/wire.js": SERVE + "module.exports = serve;\n",
        "package.json": '{"main": "lib/start"}',
    },
    "node-helper": {
        "Owl.js": 'require("./wire")((move) => move);\n',
        "wire/index.js": 'module.exports = require("./lines.js");\n',
        "wire/lines.js": SERVE + "module.exports = serve;\n",
    },
    "node-benchmark": {
        "owl.js": SERVE + "if (require.main === module) serve((move) => move);\n",
        "bench.js": 'require("./owl");\n',
    },
}


def first_tool(files):
    return (TOOLS | {"cpp": "g++"})[next(iter(files)).rpartition(".")[2]]


def write_all(sh, files):
    for name, text in files.items():
        sh.write(f"mine/{name}", text)


def check(sh, bot="mine", *more, status=0):
    return sh(f"check --game playoff {CONFINED}", bot, *more, status=status).stdout


@pytest.mark.slow
@pytest.mark.parametrize(
    "files",
    [pytest.param(each, marks=needs(first_tool(each)), id=name) for name, each in PROJECTS.items()],
)
def test_a_project_builds_as_a_folder_and_as_an_archive(sh, files):
    write_all(sh, files)
    main = next(iter(files))
    assert f"Main file: {main} (" in check(sh)
    [row] = sh.submit(zipped(sh.folder / "packed.zip", files))
    assert row["bot"] == "packed" and f"{main.rpartition('/')[2]} (" in row["detail"]


@needs("gcc")
def test_a_folder_called_build_is_source_where_no_tool_made_it(sh):
    pick = "char *pick(char *move)"
    write_all(sh, {"main.c": f"{pick};{C}", "build/pick.c": pick + " { return move; }"})
    assert "Main file: main.c (C)." in check(sh)


@needs("rustc")
def test_a_crate_is_not_downloaded_and_the_way_out_is_named(sh):
    manifest = CARGO + 'edition = "2021"\n[dependencies]\nrand = "0.8"\n'
    write_all(sh, {"Cargo.toml": manifest, "src/main.rs": "use rand::Rng;\n" + WHOLE["rs"]})
    assert "Arena downloads nothing" in check(sh, status=1)


@needs("gcc")
def test_a_recipe_with_no_command_adds_parameters_and_games(sh):
    source = WHOLE["c"].replace(
        "sscanf(", 'if (!strcmp(line, "param\\tstop\\t7\\n")) return 7; sscanf('
    )
    write_all(sh, {"src/main.c": source, "bot.toml": 'games = ["playoff"]\n[params]\nstop = 1\n'})
    story = sh("check mine").stdout
    assert story.count("pass ") == 1 and "Main file: src/main.c (C)." in story
    assert "status 7" in check(sh, "mine", "--set", "stop=7", status=1)
    for text, words in (
        ("[params]\nstop = []", "in its bot.toml"),
        ('build = ["cc"]', "to run it"),
    ):
        sh.write("mine/bot.toml", text)
        assert words in sh.refusal("check mine", status=1)


@needs("gcc")
def test_a_program_beside_a_python_bot_is_named(sh):
    write_all(sh, {"bot.py": FIRST, "main.c": WHOLE["c"]})
    assert "The bot is bot.py, and not main.c." in check(sh)


@pytest.mark.slow
@pytest.mark.parametrize("suffix", EACH_LANGUAGE)
def test_no_source_is_refused_over_its_encoding(sh, suffix):
    # In Shift-JIS the comment ends with a backslash, and has another before the u.
    comments = {"cp1252": "café €", "shift_jis": "表u 可能", "utf-16": "表", "utf-8-sig": "é"}
    for encoding, comment in comments.items():
        source = f"// {comment}\n{WHOLE[suffix]}".replace("\n", "\r\n")
        sh.write(f"inbox/{encoding}.{suffix}", source.encode(encoding))
    assert [row["outcome"] for row in sh.submit("inbox")] == ["entered"] * len(comments)


def stand_in(sh, script, *names):
    """One program under many names, first on the path, as a version manager has it."""
    manager = sh.write("manager/main", f"#!/bin/sh\n{script}\n")
    manager.chmod(0o755)
    (shims := sh.folder / "shims").mkdir()
    for name in names:
        (shims / name).symlink_to(manager)
    sh.env["PATH"] = f"{shims}{os.pathsep}{sh.env['PATH']}"
    sh.env["ARENA_CACHE"] = str(sh.folder / "cache")


@pytest.mark.slow
@pytest.mark.parametrize("suffix", EACH_LANGUAGE)
def test_a_toolchain_behind_a_version_manager_works(sh, suffix):
    names = [name for name in (*TOOLS.values(), "java") if shutil.which(name)]
    cases = "".join(f'{name}) exec {shutil.which(name)} "$@";; ' for name in names)
    # It reads its own settings, which the sandbox hides.
    stand_in(
        sh, f"cat {sh.write('settings', '')} || exit 9\ncase ${{0##*/}} in {cases} esac", *names
    )
    assert check(sh, sh.write(f"mine.{suffix}", WHOLE[suffix])).endswith("mine passed.\n")


@pytest.mark.slow
@needs("cargo")
def test_a_recipe_can_call_cargo(sh):
    recipe = 'build = ["cargo", "build", "--release"]\nrun = ["target/release/night-owl"]\n'
    write_all(sh, {"Cargo.toml": CARGO, "src/main.rs": WHOLE["rs"], "bot.toml": recipe})
    sh.write("home/.cargo/config.toml", "# the organiser's own, which no build may read")
    sh.env["ARENA_CACHE"] = str(sh.folder / "home/.cache/arena")
    assert check(sh).endswith("mine passed.\n")


def sits_out(sh, bot, tool):
    told = sh(f"run random greedy --rounds 2 {CONFINED}", bot).stderr
    assert f"sits out. It needs {tool}, which is installed" in told
    assert [match.faults for match in sh.matches()] == [[], []]
    return told


def test_a_manager_with_no_version_chosen_is_no_forfeit(sh):
    stand_in(sh, "echo 'no version is set' >&2; exit 1", "node")
    assert "no version is set" in sits_out(sh, sh.write("mine.js", WHOLE["js"]), "node")


@needs_full_sandbox
@pytest.mark.parametrize(
    ("tool", "files"),
    [
        ("gcc", {"bot.c": WHOLE["c"]}),
        ("gcc", {"bot.toml": 'build = ["gcc", "bot.c"]\nrun = ["./a.out"]'}),
        ("lua", {"bot.toml": 'run = ["lua", "bot.lua"]'}),
    ],
    ids=["a compiler", "a recipe's compiler", "a recipe's runtime"],
)
def test_a_tool_that_cannot_work_in_the_sandbox_is_no_forfeit(sh, tool, files):
    hidden = sh.write("hidden", "#!/bin/sh\n")
    hidden.chmod(0o755)
    sh.write(f"tools/bin/{tool}", f"#!/bin/sh\nexec {hidden}\n").chmod(0o755)
    sh.env["PATH"] = f"{sh.folder / 'tools/bin'}{os.pathsep}{sh.env['PATH']}"
    write_all(sh, files)
    assert "Permission denied" in sits_out(sh, "mine", tool)
