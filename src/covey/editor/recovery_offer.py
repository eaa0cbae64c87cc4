"""The words with which a recovery file is offered."""

from pathlib import Path

from covey.editor.model.entrances import is_same_file
from covey.editor.model.recovery import Recovery, has_scene_changed


def offer_text(recovery: Recovery, open_scene: Path) -> str:
    """Say what the file holds, and what restoring it would do."""
    if (header := recovery.header) is None:
        return f"Unsaved work cannot be restored. Its file {recovery.problem}.\n\n{recovery.file}"
    scene, when = Path(header.scene), f"{header.time:%Y-%m-%d at %H:%M}"
    paragraphs = [f"{scene.name} has unsaved work from {when}."]
    if not is_same_file(scene, open_scene):
        paragraphs.append(f"Restoring opens {scene}.")
    if not has_scene_changed(header):
        paragraphs += ["The scene has never been saved."] * (header.scene_digest is None)
    elif scene.exists():
        paragraphs.append(
            f"{scene.name} has changed on disk since. The restored scene lacks those changes."
        )
    else:
        paragraphs.append(f"{scene.name} is gone from the disk.")
    paragraphs.append("Restoring can be undone, and the file stays as it is until you save.")
    return "\n\n".join(paragraphs).encode(errors="replace").decode()
