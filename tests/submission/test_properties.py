import io
import json

from hypothesis import given
from hypothesis import strategies as st
from msgspec import msgpack

from mctd.student.submission.files import read_folder
from mctd.student.submission.sources import Cell
from mctd.student.submission.text import decode
from mctd.student.submission.tree import File
from submission.making import causes, inside, notebook, texts, zipped

CODE = st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff")).map("# {}".format)
STEP = st.text("abcXY 019_-()+[]作业林", min_size=1, max_size=6)
FILES = st.dictionaries(st.lists(STEP, min_size=1, max_size=4).map("/".join), CODE, max_size=6)
JSON = st.recursive(
    st.none() | st.floats() | st.sampled_from(["code", "a = 1"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["cells", "cell_type", "source"]), inner)
    ),
)
SAMPLE = {"mc.py": "a = 1\n" * 9, "作业/w.ipynb": notebook("b = 2"), "z.zip": zipped({"c.py": "c"})}


def read(name, data):
    submission = read_folder({name: File(len(data), lambda: io.BytesIO(data))})
    assert causes(submission) or submission.sources
    msgpack.encode(submission)  # It has to reach the worker.
    return submission


@given(CODE)
def test_valid_utf8_is_always_read_as_utf8(text):
    assert decode(text.encode()) == decode(text.encode("utf-8-sig")) == text


@given(FILES, st.integers(0, 2))
def test_zipping_and_wrapping_change_no_code(files, wrappers):
    files = {f"{name}.py": code for name, code in files.items()}
    data = zipped(files)
    for _ in range(wrappers):
        data, files = zipped({"top/in.zip": data}), inside("top/in.zip", files)
    assert texts(read("work.zip", data)) == files


@given(st.lists(st.text("a./\\\n\x1b:é作", max_size=12), unique=True, max_size=6))
def test_no_member_name_gives_a_path_that_leaves_the_submission(names):
    for source in read("work.zip", zipped({f"{name}x.py": "a" for name in names})).sources:
        assert source.path.isprintable()
        assert not {"", ".", ".."} & set(source.path.split("/"))


def test_a_zip_damaged_at_any_byte_gives_true_code_or_a_message():
    data = zipped(SAMPLE)
    true_code = set(texts(read("work.zip", data)).values()) | {""}
    for at in range(len(data)):
        for damaged in (data[:at], data[:at] + bytes([data[at] ^ 0xFF]) + data[at + 1 :]):
            assert set(texts(read("work.zip", damaged)).values()) <= true_code


@given(st.lists(st.tuples(st.sampled_from(["code", "markdown", "raw"]), CODE)), st.booleans())
def test_a_notebook_gives_back_exactly_its_code(cells, as_lines):
    saved = [{"cell_type": kind, "source": list(s) if as_lines else s} for kind, s in cells]
    [source] = read("w.ipynb", notebook(*saved).encode()).sources
    want = [Cell(text, n) for n, (kind, text) in enumerate(cells, 1) if kind == "code"]
    assert list(source.cells) == want


@given(st.binary() | JSON.map(lambda value: json.dumps(value).encode()))
def test_any_bytes_give_either_code_or_a_message(data):
    for name in ("w.ipynb", "mc.py", "w.zip"):
        submission = read(name, data)
        assert len(submission.sources) + len(submission.problems) == 1
