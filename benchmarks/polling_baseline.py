"""The baseline: a recorder that keeps the screen as PC Tracker does, by grabbing all of it ten times a second."""

import time

import mss

with mss.MSS() as camera:
    print("Recording", flush=True)
    while True:
        latest = camera.grab(camera.monitors[0])
        time.sleep(0.1)
