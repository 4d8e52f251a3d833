"""The process of one retraining: `python -m ml_backend.worker WORKSPACE PROJECT_ID`."""

import os
import sys
from pathlib import Path

from geocore.workspace import Workspace
from geocore.workspace.retraining import retrain

if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(5)
    retrain(Workspace(Path(sys.argv[1])), int(sys.argv[2]), print)
