"""Simulated raters against the real server, beside a bare Django view that does one insert."""
