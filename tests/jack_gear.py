"""A performer's gear on JACK, as a program: a microphone, a pedal and a synthesizer.

It loops the samples of a .npy file, presses the pedal at each line of input, and prints what the
synthesizer receives. Being a process, it can outlive its server.
"""

import signal
import sys
from collections import deque

import jack
import numpy as np

samples, place, presses = np.load(sys.argv[1]), 0, deque()
client = jack.Client("gear", no_start_server=True)
horn = client.outports.register("horn")
pedal, synthesizer = client.midi_outports.register("pedal"), client.midi_inports.register("synth")


@client.set_process_callback
def play(count):
    global place
    horn.get_array()[:] = samples.take(np.arange(place, place + count), mode="wrap")
    place += count
    pedal.clear_buffer()
    while presses:
        pedal.write_midi_event(0, presses.pop())
    for _, message in synthesizer.incoming_midi_events():
        print(*bytes(message), flush=True)


signal.signal(signal.SIGTERM, signal.SIG_IGN)  # The end of its input ends it, in good order.
with client:
    print("ready", flush=True)
    presses.extend([0xB0, 80, 127] for _ in sys.stdin)
