// Runs on the browser's audio thread, and hands on the microphone's samples in blocks.
// A block is the sample rate and then the samples, as the server takes it.

// A fiftieth of a second, which stays under the 4,096 bytes that a message may have.
const SIZE = 960;

registerProcessor("capture", class extends AudioWorkletProcessor {
  block = new Float32Array(1 + SIZE);
  filled = 0;

  process([[samples]]) {
    for (const sample of samples ?? []) {
      this.block[++this.filled] = sample;
      if (this.filled < SIZE) continue;
      this.block[0] = sampleRate;
      this.port.postMessage(this.block);
      this.filled = 0;
    }
    return true;
  }
});
