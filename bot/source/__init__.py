"""An operator's source checkout, and the builds of its commits. The build command is trusted, and is not sandboxed."""
