"""The extension API."""
