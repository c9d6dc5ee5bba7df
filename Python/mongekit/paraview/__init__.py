"""The main filters for any ParaView, on top of the NumPy functions."""
