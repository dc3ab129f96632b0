import base64
import io
import shutil

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

# A VideoFrame's timestamp is the mediaTime of requestVideoFrameCallback, which a busy headless
# browser does not always call for a paused video.
SHOW = """async ([bytes, seeks]) => {
  const video = Object.assign(document.createElement("video"), {muted: true});
  const event = (name) => new Promise((resolve, reject) => {
    video.addEventListener(name, resolve, {once: true});
    video.onerror = () => reject(new Error(video.error.message));
    setTimeout(() => reject(new Error(`no ${name} at ${video.currentTime}`)), 20000);
  });
  const frames = [];
  const keepNewFrame = async () => {
    for (let tries = 0; tries < 500; tries++) {
      let frame;
      try { frame = new VideoFrame(video); } catch { /* none has been painted yet */ }
      const microseconds = frame?.timestamp;
      frame?.close();
      if (frame && microseconds !== frames.at(-1)?.[0]) {
        const canvas = Object.assign(document.createElement("canvas"), {width: 64, height: 64});
        const pen = Object.assign(canvas.getContext("2d"), {imageSmoothingQuality: "high"});
        pen.drawImage(video, 0, 0, 64, 64);
        const drawn = pen.getImageData(32, 32, 1, 1).data[3];  // a busy browser may draw nothing
        if (drawn) return frames.push([microseconds, canvas.toDataURL().split(",")[1]]);
      }
      await new Promise(resolve => setTimeout(resolve, 10));
    }
    throw new Error(`no new frame at ${video.currentTime}`);
  };
  video.src = URL.createObjectURL(await (await fetch(`data:video/mp4;base64,${bytes}`)).blob());
  await event("loadeddata");
  for (const seconds of seeks) {
    video.currentTime = seconds;
    await event("seeked");
    await keepNewFrame();
  }
  video.currentTime = Math.max(0, video.duration - 0.1);
  await Promise.all([event("ended"), video.play()]);
  return [[video.videoWidth, video.videoHeight], frames];
}"""


@pytest.fixture(scope="module")
def show():
    """Seek Chromium to the middle of frames, then play to the end.

    Gives the video's size, and the time in ms and 64×64 picture of frame 0 and of those frames.
    """
    chromium = shutil.which("chromium")
    if not chromium:
        pytest.skip("needs chromium on PATH (apt install chromium)")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()

        def show(prepared, indices):
            edges = [*prepared.times_ms, prepared.playable.duration_ms]
            seeks = [(edges[index] + edges[index + 1]) / 2000 for index in (0, *indices)]
            data = base64.b64encode(prepared.served.read_bytes()).decode()
            size, frames = page.evaluate(SHOW, [data, seeks])
            return tuple(size), [(time_us / 1000, _picture(png)) for time_us, png in frames]

        yield show


def _picture(png):
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(png))).convert("RGB"))
