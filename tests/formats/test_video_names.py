import pytest

from clipjury.formats.video_names import VideoNames

KNOWN = dict.fromkeys(["fi001", "two words", "-abcdefghij", "old.avi", "Ab", "aB", "v1.2"])
KNOWN["89abcdef-copied"] = None


@pytest.mark.parametrize(
    ("written", "video"),
    [
        ("fi001.mp4", "fi001"),
        ("FI001.MP4", "fi001"),
        ("C:\\clips\\fi001.avi", "fi001"),
        ("/home/lab/fi001", "fi001"),
        ("https://files.test/a/two%20words.mp4?signature=x/y.mp4#t=3", "two words"),
        ("/data/local-files/?d=clips/fi001.mp4", "fi001"),
        ("/data/upload/1/0123abcd-fi001.mp4", "fi001"),
        ("upload/1/0123abcd-two_words.mp4", "two words"),
        ("/data/upload/1/89abcdef-copied.mp4", "89abcdef-copied"),
        ("https://youtu.be/-abcdefghij?t=3", "-abcdefghij"),
        ("old", "old.avi"),
        ("Ab.mp4", "Ab"),
        ("v1.2", "v1.2"),
        # Not known, or not known which.
        ("AB", "AB"),
        ("v1.3", "v1.3"),
        ("two_words.mp4", "two_words"),
        ("clips/20240131-fi001.mp4", "20240131-fi001"),
        ("camera/1", "camera/1"),
        ("clips/new.mp4", "new"),
    ],
)
def test_a_file_a_path_or_a_link_finds_its_video(written, video):
    assert VideoNames(KNOWN).ids([written]) == {written: video}


def test_two_spellings_of_one_file_are_one_video():
    assert set(VideoNames(KNOWN).ids(["fi001", "fi001.mp4", "a/fi001.mp4"]).values()) == {"fi001"}


@pytest.mark.parametrize(
    "names", [["a/fi001.mp4", "b/fi001.mp4"], ["fi001.mp4", "fi001.avi"], ["fi001", "FI001"]]
)
def test_names_that_could_be_different_files_stay_apart(names):
    assert list(VideoNames(KNOWN).ids(names).values()) == names


def test_two_uploads_of_one_name_stay_apart_under_the_names_that_label_studio_stored():
    uploads = ["/data/upload/1/0123abcd-fi001.mp4", "/data/upload/1/89abcdef-fi001.mp4"]
    assert list(VideoNames(KNOWN).ids(uploads).values()) == ["0123abcd-fi001", "89abcdef-fi001"]
