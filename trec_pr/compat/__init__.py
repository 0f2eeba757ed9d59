"""Stand-ins for pytrec_eval and ir-measures. Importing them changes nothing."""
