"""Plane geometry for map layouts."""
