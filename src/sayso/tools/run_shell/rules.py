"""The programs that run_shell knows, and the options of each that neither write, run anything nor name a file."""

import getopt
from dataclasses import dataclass

from sayso.core.errors import Denied


@dataclass(frozen=True)
class Rule:
    short: str = ""  # As getopt has them: a colon follows an option that takes a value.
    long: str = ""
    paths: bool = True  # Its operands are paths. Otherwise it takes none.
    here: bool = False  # With no operand it means the working folder.
    descends: bool = False
    descends_with: tuple[str, ...] = ()
    names_only: bool = False  # It has no way to show what is in a file.
    fine: tuple[int, ...] = (0,)


READERS = {
    "ls": Rule(
        "1AFRSadhilnprstu",
        "all almost-all human-readable reverse recursive sort= group-directories-first",
        here=True,
        descends_with=("-R", "--recursive"),
        names_only=True,
    ),
    "cat": Rule("bnsv"),
    "head": Rule("c:n:q", "lines= bytes="),
    "tail": Rule("c:n:q", "lines= bytes="),
    "wc": Rule("clmw", "lines words bytes"),
    "sort": Rule("bfhk:nrt:uV", "numeric-sort reverse unique"),
    "cut": Rule("b:c:d:f:s"),
    "diff": Rule("bBiqsuwU:y", "brief", fine=(0, 1)),
    "cmp": Rule("ls", fine=(0, 1)),
    "file": Rule("b", "brief mime mime-type"),
    "stat": Rule("c:", "format=", names_only=True),
    "du": Rule("acd:hkmsx", "max-depth= summarize human-readable apparent-size", here=True, descends=True),
    "df": Rule("hikPT", "human-readable", names_only=True),
    "md5sum": Rule(),
    "sha256sum": Rule(),
    "shasum": Rule("a:"),
    "grep": Rule(
        "A:B:C:EFHILace:hilm:noqrsvwx",
        "ignore-case recursive line-number count files-with-matches invert-match include= exclude= exclude-dir=",
        descends_with=("-r", "--recursive"),
        fine=(0, 1),
    ),
    "find": Rule(here=True, descends=True),
    "uname": Rule("amnprsv", paths=False),
    "free": Rule("bghkm", paths=False),
    **dict.fromkeys(("date", "echo", "pwd", "uptime", "whoami", "nproc"), Rule(paths=False)),
}
WRITERS = {
    "cp": Rule("Rafprv", "recursive"),
    "mv": Rule("fv"),
    "mkdir": Rule("pv", "parents"),
    "rm": Rule("Rfrv", "recursive force"),
}
_FIND_ALONE = {"-empty", "-print", "-prune", "-not", "-a", "-and", "-o", "-or", "-xdev", "!", "(", ")"}
_FIND_VALUED = {"-name", "-iname", "-path", "-ipath", "-type", "-size", "-mtime", "-mmin", "-maxdepth", "-mindepth"}


@dataclass(frozen=True)
class Arguments:
    options: list[str]
    operands: list[str]
    flags: frozenset[str] = frozenset()


def parse(program: str, rule: Rule, words: list[str]) -> Arguments:
    """The options are written anew, so that the program cannot read them in another way than they were checked."""
    if program == "echo" or (program == "date" and all(word.startswith("+") or word == "-u" for word in words)):
        return Arguments(words, [])
    if program == "find":
        return _parse_find(words)
    if program in ("head", "tail") and words and words[0][:1] == "-" and words[0][1:].isdigit():
        words = ["-n", words[0][1:], *words[1:]]
    try:
        pairs, operands = getopt.gnu_getopt(words, rule.short, rule.long.split())
    except getopt.GetoptError as error:
        allowed = [f"-{letter}" for letter in rule.short if letter != ":"] + [f"--{name}" for name in rule.long.split()]
        raise Denied(f"{program}: {error.msg}. The options allowed are: {' '.join(allowed) or 'none'}.") from None
    if program == "grep" and operands and "-e" not in dict(pairs):
        pairs.append(("-e", operands.pop(0)))
    if operands and not rule.paths:
        raise Denied(f"{program} is allowed only without operands.")
    options = []
    for flag, value in pairs:
        if flag.startswith("--"):
            options.append(f"{flag}={value}" if f"{flag[2:]}=" in rule.long.split() else flag)
        else:
            options += [flag, value] if f"{flag[1]}:" in rule.short else [flag]
    return Arguments(options, operands, frozenset(flag for flag, _ in pairs))


def _parse_find(words: list[str]) -> Arguments:
    first_test = next((at for at, word in enumerate(words) if word[:1] in ("-", "!", "(", ")", ",")), len(words))
    tests = iter(words[first_test:])
    for test in tests:
        if test in _FIND_VALUED:
            next(tests, None)
        elif test not in _FIND_ALONE:
            raise Denied(f"find: {test} is not allowed. These are: {' '.join(sorted(_FIND_ALONE | _FIND_VALUED))}.")
    return Arguments(words[first_test:], words[:first_test])
