"""A seeded class in which every second student is wrong, and no two functions are alike.

Of 20 students, 15 write the solutions' plain loops. The rest write in the audit's styles: two
`dictionaries`, two `plain_python` and one `vectorised`, which together cost about the same to run.
A wrong student has one known mistake in one function, which their other functions go on calling;
the kinds of mistake take turns, in a shuffled order. All code is then disguised, and typed into the
handout's stubs or notebook. The notebooks have no outputs.
"""

import ast
import json
import re
import textwrap
from functools import cache
from importlib.resources import files
from random import Random
from typing import NamedTuple

from benchmark.disguise import disguised
from mctd.instructor.authoring.variants import Variant, variants
from mctd.instructor.reference import solution_texts
from mctd.student.contract import FUNCTIONS

_OTHER_STYLES = ["dictionaries", "plain_python", "vectorised", "dictionaries", "plain_python"]
_STYLES = [style for other in _OTHER_STYLES for style in (*3 * ["solutions"], other)]
_STUB = re.compile(r"^def (\w+)(\(.*?)^    raise NotImplementedError[^\n]*", re.M | re.S)

ACCIDENTS = {
    "hang": "while True:\n    pass",
    "memory": "hoard = []\nwhile True:\n    hoard.append([0.0] * 100_000)",
    "flood": "while True:\n    print('gamma is', gamma)",
}


class Answer(NamedTuple):
    helpers: list[str]  # The top-level statements that it needs.
    body: str


class Student(NamedTuple):
    number: int
    accident: str | None = None  # One function then starts with this one of `ACCIDENTS`.

    @property
    def name(self) -> str:
        return f"s{self.number:05}"

    @property
    def is_right(self) -> bool:
        return self.number % 2 == 0 and not self.accident

    def notebook(self, blank: str) -> str:
        notebook, answers, defined = json.loads(blank), self._answers(), set[str]()
        for cell in notebook["cells"]:
            if cell["cell_type"] == "code":
                cell["source"] = _filled("".join(cell["source"]), answers, defined).splitlines(True)
        return json.dumps(notebook, indent=1, ensure_ascii=False)

    def modules(self, stubs: dict[str, str]) -> dict[str, str]:
        answers = self._answers()
        return {name: _filled(stub, answers, set()) for name, stub in stubs.items()}

    def _answers(self) -> dict[str, Answer]:
        random, serial = Random(self.number), 1000 + self.number
        pair = self.number // 2
        module = disguised(_style(_STYLES[pair % len(_STYLES)]), random, serial)
        answers = {name: _answer(module, name) for name in FUNCTIONS}
        if self.number % 2:
            variant = random.choice(_mistakes()[pair % len(_mistakes())])
            module = disguised(variant.texts["answer.py"], random, serial)
            answers[variant.function] = _answer(module, variant.function)
        if self.accident:
            name = random.choice(list(FUNCTIONS))
            helpers, body = answers[name]
            answers[name] = Answer(helpers, f"{ACCIDENTS[self.accident]}\n{body}")
        return answers


def half_wrong(size: int) -> list[Student]:
    return [Student(number) for number in range(size)]


def all_right(size: int) -> list[Student]:
    return half_wrong(2 * size)[::2]


@cache
def _style(name: str) -> str:
    if name == "solutions":
        return "\n".join(solution_texts().values())
    return (files("mctd.instructor.audit") / "right_answers" / f"{name}.py").read_text("utf-8")


@cache
def _mistakes() -> list[list[Variant]]:
    by_kind: dict[str, list[Variant]] = {}
    for variant in variants():
        by_kind.setdefault(variant.mistake, []).append(variant)
    return Random(0).sample(list(by_kind.values()), len(by_kind))


def _answer(module: ast.Module, name: str) -> Answer:
    defined = {each: statement for statement in module.body for each in _defines(statement)}
    function = defined[name]
    assert isinstance(function, ast.FunctionDef)
    needed = list(function.body)
    for statement in needed:  # It grows as the helpers' own needs are found.
        used = {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}
        # The stubs import NumPy already, and name the types.
        for each in used & defined.keys() - {*FUNCTIONS, "np", "Episode", "Transition"}:
            if defined[each] not in needed:
                needed.append(defined[each])
    helpers = [ast.unparse(statement) for statement in module.body if statement in needed]
    return Answer(helpers, "\n".join(map(ast.unparse, function.body)))


def _defines(statement: ast.stmt) -> list[str]:
    match statement:
        case ast.FunctionDef(name=name) | ast.Assign(targets=[ast.Name(id=name)]):
            return [name]
        case ast.Import(names=aliases) | ast.ImportFrom(names=aliases):
            return [alias.asname or alias.name for alias in aliases]
    return []


def _filled(text: str, answers: dict[str, Answer], defined: set[str]) -> str:
    """The stubs in `text` with their bodies, each after those of its helpers not yet `defined`."""

    def fill(stub: re.Match[str]) -> str:
        helpers, body = answers[stub[1]]
        above = "".join(f"{helper}\n\n\n" for helper in helpers if helper not in defined)
        defined.update(helpers)
        return f"{above}def {stub[1]}{stub[2]}{textwrap.indent(body, '    ')}"

    return _STUB.sub(fill, text)
