"""The folder of results that a command writes."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path

from hsystem.core.outputs import check_output, whole_folder

METRICS, REPORT = "metrics.json", "report.html"


class ResultFolder(ABC):
    """Of training or validating a model."""

    @abstractmethod
    def files(self) -> Mapping[str, str | bytes]:
        """What `save` writes, by name."""

    def report(self) -> str:
        """The HTML page."""
        return str(self.files()[REPORT])

    def save(self, folder: Path | str, *, overwrite: bool = False) -> None:
        write_results(folder, self.files(), overwrite)


def write_results(folder: Path | str, files: Mapping[str, str | bytes], overwrite: bool) -> None:
    check_output(Path(folder), (), overwrite, folder=True)
    with whole_folder(Path(folder)) as staged:
        for name, content in files.items():
            (staged / name).parent.mkdir(exist_ok=True)
            (staged / name).write_bytes(content.encode() if isinstance(content, str) else content)
