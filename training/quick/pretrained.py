"""Where the quick model's backbone comes from: pinned revisions on the hub, or a folder."""

import errno
from pathlib import Path
from typing import Any, NamedTuple

from safetensors import SafetensorError
from torch import nn

from clipjury.errors import ClipjuryError
from training.quick.backbone import QuickBackbone


class Source(NamedTuple):
    repository: str
    revision: str

    @property
    def folder_name(self) -> str:
        return self.repository.partition("/")[2]


XCLIP = Source("microsoft/xclip-base-patch32", "a2e27a78a2b5d802e894b8a1ef14f3a8ce490963")
DINO = Source("facebook/dinov2-small", "ed25f3a31f01632728cabb09d1542f84ab7b0056")
PINNED = [f"{repository}@{revision}" for repository, revision in (XCLIP, DINO)]
FILE = "model.safetensors"


def make_backbone(weights: str) -> QuickBackbone:
    """From "pretrained", "none", or a folder that holds a folder for each of the two models."""
    folders = [] if weights == "none" else [_folder(source, weights) for source in (XCLIP, DINO)]

    import transformers  # takes seconds, and a retrain on cached features does without

    transformers.logging.set_verbosity_error()  # it would list X-CLIP's unused text model
    transformers.logging.disable_progress_bar()
    xclip = transformers.XCLIPVisionConfig(num_frames=2)
    dino = transformers.Dinov2Config(hidden_size=384, num_attention_heads=6, image_size=518)
    if not folders:
        return QuickBackbone(transformers.XCLIPVisionModel(xclip), transformers.Dinov2Model(dino))
    vision_keys = {r"^vision_model\.": ""}
    return QuickBackbone(
        _load(transformers.XCLIPVisionModel, folders[0], config=xclip, key_mapping=vision_keys),
        _load(transformers.Dinov2Model, folders[1], config=dino),
    )


def is_downloaded() -> bool:
    from huggingface_hub import try_to_load_from_cache

    return all(
        try_to_load_from_cache(name, FILE, revision=commit) for name, commit in (XCLIP, DINO)
    )


def _load(model: Any, folder: Path, **options: Any) -> nn.Module:
    problem = ClipjuryError(
        f"{folder / FILE} is damaged, or is another model's. Delete it and fetch it again."
    )
    try:
        loaded, report = model.from_pretrained(
            folder, use_safetensors=True, output_loading_info=True, **options
        )
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        raise problem from error
    if report["missing_keys"]:  # they would silently stay random
        raise problem
    return loaded


def _folder(source: Source, weights: str) -> Path:
    if weights != "pretrained":
        folder = Path(weights) / source.folder_name
        if not (folder / FILE).is_file():
            raise ClipjuryError(f"The quick model needs {folder / FILE}. {_offline_advice()}")
        return folder

    from huggingface_hub import hf_hub_download

    try:
        # With a commit for a revision, a file that is already cached needs no network.
        return Path(hf_hub_download(source.repository, FILE, revision=source.revision)).parent
    except Exception as error:  # the hub's HTTP client has errors of its own, which change
        if getattr(error, "errno", None) == errno.ENOSPC:
            raise
        raise ClipjuryError(
            f"The quick model needs {source.repository} from huggingface.co once, and the download "
            f"failed ({type(error).__name__}). Check the connection and try again; HTTPS_PROXY "
            f"names a proxy and HF_ENDPOINT a mirror. {_offline_advice()}"
        ) from error


def _offline_advice() -> str:
    commands = " and ".join(
        f"`hf download {source.repository} {FILE} --revision {source.revision} "
        f"--local-dir DIR/{source.folder_name}`"
        for source in (XCLIP, DINO)
    )
    return f"Without a network, run {commands} elsewhere, copy DIR here, and use --weights DIR."
