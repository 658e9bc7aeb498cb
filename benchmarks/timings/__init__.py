"""Each benchmark yields a label, our measurement and the peer's."""
