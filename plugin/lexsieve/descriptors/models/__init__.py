"""The descriptor models: one a file or folder, behind the base class `Scorer`."""
