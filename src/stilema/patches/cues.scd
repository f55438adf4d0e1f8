// A drone for each style. Start this first, then evaluate the block below:
//     stilema listen MODEL --audio-in default --osc 12000
(
var here = NetAddr("127.0.0.1", nil); // Any port of this computer.
s.waitForBoot {
	var watchdog, cue = 0;
	// Put your own sounds here.
	var drone = { |key = 43, level = 0|
		SinOsc.ar(key.midicps.lag(0.3), 0, level.lag(0.3, 1.5)) ! 2
	}.play;
	var follow = { |class|
		if(class != cue) {
			cue = class;
			"cue: %".format(cue).postln;
			// Class 0 is silence, or playing that is unlike any style.
			if(cue > 0) { drone.set(\key, 36 + (7 * cue), \level, 0.1) } { drone.set(\level, 0) }
		}
	};
	s.sync;
	OSCdef(\stilemaCue, { |message| follow.(message[1].asInteger) }, "/wek/outputs", here, 12000);
	// After three seconds without a heartbeat, the cue ends.
	OSCdef(\stilemaHeartbeat, {
		watchdog.stop;
		watchdog = fork { 3.wait; follow.(0) }
	}, "/stilema/heartbeat", here, 12000);
	"listening for cues".postln
}
)
