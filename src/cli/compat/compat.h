/* compat.h - stand-ins for older tools, with their flags, layouts and exit statuses. argv[0] is the command. */
#ifndef LANEVIEW_CLI_COMPAT_COMPAT_H
#define LANEVIEW_CLI_COMPAT_COMPAT_H

int compat_match_mpireports(int argc, char **argv);
int compat_log_analyze(int argc, char **argv);
int compat_ghc_events_analyze(int argc, char **argv);

#endif
