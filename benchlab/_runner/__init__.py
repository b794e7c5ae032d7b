"""Measuring this machine's OpenCL devices, or running another tool."""
