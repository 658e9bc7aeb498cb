"""Search engines behind one base class."""
