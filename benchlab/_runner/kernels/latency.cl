// It does nothing, so that only the launch is timed.
kernel void nothing(global uint *unused) {}
