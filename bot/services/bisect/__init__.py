"""Finding the commit that brought a failure, and keeping a nightly build, from an operator's source checkout."""
