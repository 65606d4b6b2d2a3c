"""What Python extensions import, and the host that runs them."""
