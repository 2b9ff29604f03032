"""A long conversation with everything going wrong, to see that nothing hangs, grows or is lost.

    python -m benchmarks.soak [TURNS]

A real `sayso talk --listen vad --json` listens through a private PulseAudio server while one core is kept busy. Short
real clips are played in a reverberant room over its noise; requests that the recordings lack are spoken by Piper.
Sayso's home, the user's files and the temporary folder lie on a 64 MB tmpfs. One home serves three legs: most turns
go to a scripted remote model, a twentieth to the embedded model, and a last few end in SIGKILL. `schedule.py` says how
often each scene comes; 50 turns meet them all. A turn takes about three seconds.

It exits with 1, and keeps the events, standard error and the database, unless all of this holds:

- Each turn gets a spoken answer in time: a failure while its model is down, and otherwise never.
- Each scene has come to its point at least once.
- The database holds every finished turn, in order.
- Each file keeps its checksum, and is back in its place after an undo.
- Memory, threads and open files are flat from an early window of the first leg to its last.
- Sayso prints no traceback, and ends on SIGTERM. No child outlives it, even after SIGKILL.

A clip that is misheard is counted, and is no fault, but must be answered all the same. One that gives no words is
followed by a clear sentence: if that gives none either, Sayso has gone deaf.

Needs Linux with user namespaces, and Debian's pulseaudio, pulseaudio-utils, dbus and libasound2-plugins.
"""
