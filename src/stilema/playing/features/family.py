from stilema.playing.features.columns import note_name as note_name
