// Teach a sensor to play a synthesizer. Start this first, then evaluate the block below:
//     stilema listen --takes gestures --osc-in 6448 --osc 12000
// Set the sliders, hold a posture on the pad, and record for a second or two. Repeat, then train.
(
var stilema = NetAddr("127.0.0.1", 6448);
var here = NetAddr("127.0.0.1", nil); // Any port of this computer.
var control = { |name ...numbers| stilema.sendMsg("/wekinator/control/" ++ name, *numbers) };
s.waitForBoot {
	// Put your own sound here.
	var synth = { |knobs = #[0, 0]|
		var pitch, brightness;
		#pitch, brightness = knobs.lag(0.05);
		LPF.ar(Saw.ar(110 * (2 ** (3 * pitch)), 0.1), 400 * (2 ** (4 * brightness))) ! 2
	}.play;
	var sound = { synth.setn(\knobs, ~sliders.collect(_.value)) };
	var sender;

	~pad = Slider2D();
	~sliders = 2.collect {
		Slider().action_({ sound.value; control.("outputs", *~sliders.collect(_.value)) })
	};
	~record = Button().states_([["record"], ["stop"]]).action_({ |button|
		control.("outputs", *~sliders.collect(_.value));
		control.(["stopRecording", "startRecording"][button.value])
	});
	~train = Button().states_([["train"]]).action_({ control.("train") });
	// While it is held, the sliders are yours to set.
	~hold = Button().states_([["hold"], ["run"]]).action_({ |button|
		control.(["startRunning", "stopRunning"][button.value])
	});
	s.sync;

	// Put your own sensor here: any fixed count of numbers, sent also while they stand still.
	sender = fork({ loop { stilema.sendMsg("/wek/inputs", ~pad.x, ~pad.y); 0.02.wait } }, AppClock);
	OSCdef(\stilemaKnobs, { |message|
		defer { ~sliders.do { |slider, place| slider.value = message[place + 1] }; sound.value }
	}, "/wek/outputs", here, 12000);
	OSCdef(\stilemaTrained, { "trained".postln }, "/wekinator/status/done-training", here, 12000);
	OSCdef(\stilemaTrouble, { |message| message[1].postln }, "/stilema/error", here, 12000);

	Window("stilema: pad, pitch and brightness")
	.layout_(VLayout(HLayout([~pad, stretch: 1], *~sliders), HLayout(~record, ~train, ~hold)))
	.onClose_({ sender.stop; synth.free; OSCdef(\stilemaKnobs).free })
	.front;
	"ready to be taught".postln
}
)
