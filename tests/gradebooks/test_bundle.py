import io
import os
import zipfile

from mctd.instructor.gradebooks import write_feedback_bundle
from mctd.instructor.intake import Entry


def bundle(layout, pages):
    file = io.BytesIO()
    write_feedback_bundle(file, layout, iter(pages))
    return file.getvalue()


def pages_for(folder, *entries):
    pages = [(entry, folder / f"{entry.student}.html") for entry in entries]
    for entry, page in pages:
        page.write_text(entry.student, "utf-8")
    return pages


def test_the_same_pages_give_the_same_bytes(tmp_path):
    pages = pages_for(tmp_path, Entry("林晓舟"), Entry("mquill"))
    first = bundle("plain", pages)
    os.utime(pages[0][1], (1e9, 1e9))
    assert bundle("plain", pages[::-1]) == first
    with zipfile.ZipFile(io.BytesIO(first)) as archive:
        assert archive.namelist() == ["mquill.html", "林晓舟.html"]
        assert archive.read("林晓舟.html").decode() == "林晓舟"
        assert {member.date_time[0] for member in archive.infolist()} == {1980}


def test_a_number_in_a_name_does_not_mislead_canvas(tmp_path):
    entry = Entry("48213", name="team_7", return_name="team_7_LATE_48213_9907712_")
    with zipfile.ZipFile(io.BytesIO(bundle("canvas", pages_for(tmp_path, entry)))) as archive:
        assert archive.namelist() == ["student_LATE_48213_9907712_feedback.html"]
