"""What a teaching assistant would say about one function's result."""

from collections.abc import Iterator

from mctd.student.calls import EARLIER_RESULT, Call, Malformed, Place, Raised, Returned, Stopped
from mctd.student.contract import FUNCTIONS
from mctd.student.language import Texts
from mctd.student.message import location
from mctd.student.report import drawing
from mctd.student.report.blocks import Block, Listing, Sentence
from mctd.student.result import Failure, FunctionResult


def status(function: FunctionResult, texts: Texts) -> str:
    """A few words for a table."""
    if function.mistakes:
        return "; ".join(texts(f"mistakes.{mistake}.title") for mistake in function.mistakes)
    if function.problem and function.problem.quotes_code:
        return texts("report.state.syntax")
    failed = sum(not passed for passed in function.checks.values())
    counts = {"failed": failed, "checks": len(function.checks)}
    return texts(f"report.state.{function.state}", names=", ".join(function.leans_on), **counts)


def where(place: Place) -> str:
    return location(place.path, place.cell, place.line)


def explain(
    name: str, function: FunctionResult, texts: Texts, reveal: bool = False, brief: bool = False
) -> Iterator[Block]:
    """`brief` names a broken invariant without drawing it, if there is another failure to show."""
    helpers = ", ".join(function.leans_on)
    if function.state == "todo":
        yield Sentence(texts("report.todo", function=name))
    elif function.state == "waiting":
        key = "report.waiting" if all(function.checks.values()) else "report.undecided"
        yield Sentence(texts(key, function=name, names=helpers))
    elif helpers:
        yield Sentence(texts("report.stood_in", names=helpers), "quiet")
    yield from diagnosis(function.mistakes, texts)
    if function.problem:
        yield Sentence(function.problem.say(texts.lang))
    if function.failure:
        yield from explain_failure(function.failure, function.place, texts)
    if function.broken_law and function.failure and brief:
        yield Sentence(texts("report.also", law=_law(function.broken_law, texts)))
    elif function.broken_law:
        yield from explain_failure(function.broken_law, function.place, texts)
    if function.private_failure and reveal:
        yield Sentence(texts("report.revealed"))
        yield from explain_failure(function.private_failure, function.place, texts)
    elif function.private_failure:
        title = texts(f"checks.{function.private_failure.check}")
        alone = not (function.failure or function.broken_law)
        yield Sentence(texts("report.private" if alone else "report.private_too", check=title))


def diagnosis(mistakes: list[str], texts: Texts) -> Iterator[Block]:
    for mistake in mistakes:
        yield Sentence(texts(f"mistakes.{mistake}.says"), "diagnosis")
        yield Sentence(texts("report.reread", idea=texts(f"mistakes.{mistake}.reread")))


def explain_failure(failure: Failure, place: Place | None, texts: Texts) -> Iterator[Block]:
    call = failure.calls[failure.at]
    if failure.law:
        yield Sentence(_law(failure, texts))
        yield from _related_inputs(failure, texts)
    else:
        label = texts("report.failing_case", check=texts(f"checks.{failure.check}"))
        yield drawing.inputs(call, label, texts)
        if sentence := _what_happened(failure, call, texts):
            yield Sentence(sentence)
    if failure.mismatch and failure.mismatch.want.values:
        yours, expected = texts.entry("report.columns").get(
            failure.law or "", texts.entry("report.sides")
        )
        yield drawing.comparison(failure.mismatch, call, (yours, expected), texts)
    outcome = failure.outcome
    if isinstance(outcome, (Raised, Stopped)) and outcome.trace:
        lines = (f"{where(at)}  {at.function}\n    {at.code}" for at in outcome.trace[-4:])
        yield Listing(texts("report.trace"), "\n".join(lines).split("\n"))
    if outcome.printed and not failure.law:
        yield Listing(texts("report.printed"), outcome.printed.splitlines()[:8])
    if line := drawing.paste_line(call, place):
        yield Listing(texts("report.paste"), [line], verbatim=True)
    else:
        command = f'pytest -k "{call.function}-{failure.check}"'
        yield Listing(texts("report.too_long"), [command], verbatim=True)


def _law(failure: Failure, texts: Texts) -> str:
    changed = failure.outcome.changed if isinstance(failure.outcome, Returned) else []
    names = ", ".join(name for name in changed if name != EARLIER_RESULT)
    return texts(f"report.law.{failure.law}", names=names)


def _related_inputs(failure: Failure, texts: Texts) -> Iterator[Block]:
    function = failure.calls[0].function
    calls = [call for call in failure.calls if call.function == function]
    if len(calls) == 1 or failure.check == "memoryless":
        yield drawing.inputs(failure.calls[failure.at], texts("report.input"), texts)
    else:
        for n, call in enumerate(calls, 1):
            yield drawing.inputs(call, texts("report.nth_input", n=n), texts)


def _what_happened(failure: Failure, call: Call, texts: Texts) -> str | None:
    """None when the table of values says it all."""
    function = FUNCTIONS[call.function]
    results = ", ".join(function.returns)
    results = f"({results})" if len(function.returns) > 1 else results
    match failure.outcome:
        case Stopped(reason, detail):
            return texts(f"report.stopped.{reason}", function=function.name, detail=detail)
        case Raised() as raised:
            return _raised(raised, failure, call, texts)
        case _ if failure.want is None:
            return texts("report.should_raise", max_sweeps=call.argument("max_sweeps"))
        case Malformed(type_name="NoneType", part=part) if part == "" or part == results:
            return texts("report.no_return", function=function.name, results=results)
        case Malformed(part="", shown=shown):
            return texts("report.wrong_count", results=results, shown=shown)
        case Malformed(part, type_name, shown):
            return texts("report.not_numbers", part=part, type=type_name, shown=shown)
    if (mismatch := failure.mismatch) and not mismatch.want.values:
        got, want = (
            texts("report.shape", shape=table.shape) if table.shape else texts("report.scalar")
            for table in (mismatch.got, mismatch.want)
        )
        return texts("report.wrong_shape", part=mismatch.part, got=got, want=want)
    return None


def _raised(raised: Raised, failure: Failure, call: Call, texts: Texts) -> str:
    error = f"{raised.error}: {raised.text}".removesuffix(": ")
    # A call that does not fit fails before any line of the student's runs.
    if raised.error == "TypeError" and not raised.trace:
        signature = FUNCTIONS[call.function].signature
        return texts("report.signature", signature=signature, error=error)
    if raised.error == "NotImplementedError":
        return texts("report.not_implemented")
    if failure.want is None:
        return texts("report.wrong_error", error=error)
    if raised.runtime_error and call.function == "batch_td":
        return texts("report.should_converge", error=error, n=int(failure.want[1].values[0]))
    return texts("report.raised", error=error)
