namespace lockstep {

extern const bool kStandsForRocm = true;

}  // namespace lockstep
