"""A program, and its build, are held to the same promises as a Python bot."""

import pytest
from support import CONFINED, needs, needs_full_sandbox

pytestmark = needs("gcc")
PROGRAM = r"""
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
void *spin(void *unused) { for (volatile long n = 0;; n++); }
int main(void) {
    char line[9999], move[999];
    while (fgets(line, sizeof line, stdin)) {
        if (!strncmp(line, "arena", 5)) { puts("ready"); fflush(stdout); }
        sscanf(line, "legal\t%s", move);
        if (strncmp(line, "go", 2)) continue;
        ON_A_MOVE
        puts(move);
        fflush(stdout);
    }
}
"""
TOUCH = "for (volatile long at = 0; at < size; at += 4096) room[at] = 1;"


def check(sh, on_a_move, status=1):
    sh.write("bot.c", PROGRAM.replace("ON_A_MOVE", on_a_move))
    flags = f"--game playoff --move-time 0.2 --memory 128 {CONFINED}"
    return sh(f"check bot.c {flags}", status=status).stdout


@pytest.mark.parametrize(
    ("code", "fault", "fix"),
    [
        ("puts(move); continue;", "timeout: slept", "flush it with fflush(stdout)"),
        ('puts("thinking");', "illegal-move: returned thinking", "fprintf(stderr, ...)"),
        (
            "for (;;) putchar('x');",
            "protocol: printed a line of over",
            "End each answer with a newline",
        ),
        ("spin(0);", "timeout: used more than 0.2 s", "Search less deeply"),
        ("*(volatile int *)0 = 1;", "crash: its process died: Segmentation fault", "null pointer"),
        ("return 0;", "crash: its process exited with status 0", "must not end by itself"),
    ],
)
def test_each_usual_slip_gets_its_fix(sh, code, fault, fix):
    story = check(sh, code)
    assert fault in story and fix in story


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "fault"),
    [
        ("pthread_t t; pthread_create(&t, 0, spin, 0); pthread_join(t, 0);", "timeout: used"),
        ("signal(SIGTERM, SIG_IGN); sleep(100);", "timeout: slept"),
        ("close(1); sleep(100);", "crash"),
        ('for (;;) { puts("1"); fflush(stdout); }', "illegal-move"),
        ('for (;;) fputs("noise", stderr);', "timeout"),
        (
            "long size = 1L << 31;"
            f"char *room = mmap(0, size, 3, MAP_SHARED | MAP_ANONYMOUS, -1, 0); {TOUCH}",
            "memory: needed more than 128 MB",
        ),
    ],
    ids=["threads", "sleep", "closed", "flood", "noise", "shared memory"],
)
def test_a_program_that_breaks_a_limit_forfeits(sh, code, fault):
    sh.write("bot.c", PROGRAM.replace("ON_A_MOVE", code))
    seconds = 20 if "memory" in fault else 0.5  # a virtual machine may be slow to give pages
    story = sh("check bot.c --game playoff --memory 128 --move-time", seconds, status=1).stdout
    assert f"  {fault}" in story


@needs_full_sandbox
def test_a_program_can_reach_nothing_but_its_own(sh):
    secret = sh.write("secret.txt", "private")
    refused = [
        f'open("{secret}", O_RDONLY)',
        f'open("{secret}.new", O_WRONLY | O_CREAT, 0600)',
        f'chmod("{secret}", 0)',
        "socket(AF_INET, SOCK_STREAM, 0)",
        "fork()",
        "kill(getppid(), 0)",
        "prctl(PR_SET_PDEATHSIG, 0)",
        "setrlimit(RLIMIT_DATA, &(struct rlimit){-1, -1})",
        "(long)mmap(0, 200 << 20, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)",
    ]
    allowed = [
        'close(open("own", O_WRONLY | O_CREAT, 0600))',
        "munmap(mmap(0, 1L << 36, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1L << 36)",
    ]
    code = "".join(f"if ({call} >= 0) return {10 + at};" for at, call in enumerate(refused))
    code += "".join(f"if ({call}) return {1 + at};" for at, call in enumerate(allowed))
    assert check(sh, code, status=0).endswith("bot passed.\n")


@needs_full_sandbox
@pytest.mark.parametrize("way", ['#include "{}"', '__asm__(".incbin \\"{}\\"");'])
def test_a_compiler_cannot_read_the_organisers_files(sh, way):
    secret = sh.write("secret.h", "int private_words;\n")
    sh.write("bot.c", way.format(secret) + "\nint main(void) { return 0; }\n")
    story = sh("check bot.c --game playoff", status=1).stdout
    assert "it does not build" in story and "private_words" not in story


@needs_full_sandbox
@pytest.mark.slow
@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("cat SECRET", "Permission denied"),
        ("ln -s SECRET link || ln SECRET link", "failed to create hard link"),
        ("echo poison > ../../other", "Permission denied"),
        ("setsid true", "not permitted"),
        ("yes", "it printed too much"),
        ("for n in $(seq 300); do sleep 20 & done; wait", "more than 200 processes"),
        ("for n in $(seq 8); do head -c 60000000 /dev/zero > $n; done", "wrote more than 384 MB"),
        ("mkdir -p $(yes d | head -n 40 | tr '\\n' /)", "nest more than 20 deep"),
    ],
)
def test_a_build_script_is_confined_and_limited(sh, script, words):
    secret = sh.write("secret.txt", "private words")
    sh.write("mine/build.sh", script.replace("SECRET", str(secret)))
    sh.write("mine/bot.toml", 'build = ["sh", "build.sh"]\nrun = ["./player"]\n')
    story = sh("check mine --game playoff", status=1).stdout
    assert words in story and "private words" not in story


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "old", "hog", "mistake"),
    [
        pytest.param(
            "java",
            "return p.legal.get",
            "List<long[]> all = new ArrayList<>(); while (p != null) all.add(new long[99999]);",
            "if (p != null) throw new Error();",
            marks=needs("javac"),
        ),
        pytest.param(
            "go",
            "return p.Legal[",
            "for all := [][]byte{}; p.Hand > 0; "
            '{ all = append(all, []byte(strings.Repeat("x", 1<<20))) }\n',
            "_ = p.Legal[999]\n",
            marks=needs("go"),
        ),
        pytest.param(
            "javascript",
            "return p.legal[",
            "for (const all = []; ; ) all.push(Buffer.alloc(1e6, 1));",
            "null.x;",
            marks=needs("node"),
        ),
        pytest.param(
            "rust",
            "p.legal[roll",
            "unsafe { std::ptr::read_volatile(&vec![1u8; 1 << 30][p.legal.len()]) };",
            "assert!(p.hand == 9);",
            marks=needs("rustc"),
        ),
    ],
    ids=["java", "go", "javascript", "rust"],
)
def test_a_runtime_fits_a_small_limit_and_forfeits_as_python_would(sh, language, old, hog, mistake):
    sh("new mine/bot --language", language)
    [main] = (sh.folder / "mine").iterdir()
    starter = main.read_text()
    for code, outcome in (
        ("", "pass  playoff"),
        (hog, "memory: needed"),
        (mistake, "exception: ended"),
    ):
        main.write_text(starter.replace(old, code + old))
        assert (
            outcome
            in sh(
                "check mine --game playoff --memory 128 --move-time 5", status=int(bool(code))
            ).stdout
        )


@pytest.mark.parametrize(("prot", "status"), [("0", 0), ("mmap.PROT_WRITE", 1)])
def test_a_python_bot_may_reserve_what_it_may_not_hold(sh, prot, status):
    source = f"""
        import mmap

        room = mmap.mmap(-1, 2**32, prot={prot})
        for at in range(0, 2**32 * bool({prot}), 4096):
            room[at] = 1

        def play(state):
            return state.legal_moves[0]
    """
    story = sh(
        "check --game playoff --memory 128", sh.write("bot.py", source), status=status
    ).stdout
    assert ("needed more than 128 MB" in story) == bool(status)


@needs("javac")
def test_endless_recursion_in_java_is_named(sh):
    sh("new bot.java")
    starter = (sh.folder / "bot.java").read_text()
    sh.write("bot.java", starter.replace("return p.legal.get", "choose(p); return p.legal.get"))
    story = sh("check bot.java --game playoff", status=1).stdout
    assert "did not catch (java.lang.StackOverflowError)" in story and "calls itself" in story
    assert 'Exception in thread "main"' in story
