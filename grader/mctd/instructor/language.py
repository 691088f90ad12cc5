"""The catalogues of sentences that only an instructor sees."""

from pathlib import Path

from mctd.student.language import Texts


def instructor_texts(lang: str) -> Texts:
    return Texts(lang, Path(__file__).parent / "texts")
