"""Reducing source text of any language by its tokens and brackets."""
