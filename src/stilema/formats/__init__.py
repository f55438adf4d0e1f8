"""Files to music and back; corpora and manifests."""
