"""What is accepted as a video, and the version of what is made from it."""

from clipjury.errors import ClipjuryError

# Part of the key of every frame store: raise it when the same source would give other pixels.
RECIPE_VERSION = 1

MAX_BYTES = 20 * 10**9
MAX_DURATION_MS = 12 * 3600 * 1000
MAX_LONG_SIDE = 8192
MAX_SHORT_SIDE = 4320

# Only for choosing files from a folder: what a file is, its bytes decide.
VIDEO_SUFFIXES = frozenset(
    {
        *(".mp4", ".m4v", ".mov", ".3gp", ".3g2", ".f4v", ".mkv", ".webm", ".avi", ".flv"),
        *(".ts", ".mts", ".m2ts", ".mpg", ".mpeg", ".vob", ".wmv", ".asf", ".ogv", ".dv"),
    }
)

# For FFmpeg and PyAV alike. None of these demuxers opens another file, as a playlist's would.
INPUT_OPTIONS = {
    "protocol_whitelist": "file",
    "format_whitelist": "mov,matroska,avi,flv,mpegts,mpeg,asf,ogg,dv",
}
# A picture can grow in mid-file, after the probe. Twice the limit leaves room for padding.
DECODER_OPTIONS = {"max_pixels": str(2 * MAX_LONG_SIDE * MAX_SHORT_SIDE)}

# What every browser plays, with each frame at its own time.
BROWSER_ENCODING = {
    "c:v": "libx264",
    "preset": "veryfast",
    "bf": 0,
    "force_key_frames": "expr:gte(t,n_forced*2)",  # labellers seek all the time
    "fps_mode": "vfr",
    "enc_time_base:v": "filter",
    "c:a": "aac",
    "movflags": "+faststart",
}


def check_size(size_bytes: int) -> None:
    if not size_bytes:
        raise ClipjuryError("The file is empty. Copy or download it again.")
    if size_bytes > MAX_BYTES:
        raise ClipjuryError(
            f"The file is larger than the limit of {MAX_BYTES // 10**9} GB. "
            "Split it, or export it at a lower quality."
        )
