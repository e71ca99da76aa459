# make            builds build/laneview; GUI=0 leaves out the window, OTF2=0 libotf2
# make run        records an example and opens it; like make test, it first installs missing system packages
# make build/laneview-mpi  builds the optional program that packs under MPI, with MPICC (mpicc)
# make test, lint, bench (SIZE=full), fuzz, kit, check-machine, install, uninstall, deb, dist, clean

VERSION := 1.0.0
BUILD ?= build
GUI ?= 1
OTF2 ?= $(shell pkg-config --atleast-version=3 otf2 2>/dev/null && echo 1 || echo 0)
CFLAGS ?= -O2 -g
MPICC ?= mpicc

WARNINGS := -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes \
            -Wundef -Wvla -Wno-missing-field-initializers -Wno-format-nonliteral
PACKAGES := cairo fontconfig libpng zlib libdeflate libzstd libpcre2-8 libdw sqlite3
FOLDERS := $(filter-out app mpi preload read/otf2/archive,$(shell cd src && find * -type d | sort))
DEFINES := -D_GNU_SOURCE -DVERSION=\"$(VERSION)\"
ifeq ($(GUI),1)
PACKAGES += sdl2 SDL2_ttf
FOLDERS += app
DEFINES += -DHAVE_GUI
endif
ifeq ($(OTF2),1)
PACKAGES += otf2
FOLDERS += read/otf2/archive
DEFINES += -DHAVE_OTF2
endif

INCLUDES := -Isrc $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(PACKAGES) 2>/dev/null))
LANGUAGE := -std=c11 -pthread $(DEFINES) $(INCLUDES)
LIBS := -Wl,--as-needed $(shell pkg-config --libs $(PACKAGES) 2>/dev/null) -liberty -lm
COMPILE = $(CC) $(LANGUAGE) $(CPPFLAGS) $(CFLAGS) $(INSTRUMENT)
LINK = $(CC) -pthread $(CFLAGS) $(INSTRUMENT) $(LDFLAGS)

SOURCES := $(foreach folder,$(FOLDERS),$(wildcard src/$(folder)/*.c))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/assets.o
WINDOWLESS_OBJECTS := $(filter-out $(BUILD)/src/app/% $(BUILD)/src/cli/view.o,$(OBJECTS)) $(BUILD)/src/cli/view-without-window.o
LIBRARY := $(if $(filter x86_64%,$(shell $(CC) -dumpmachine)),$(BUILD)/liblaneview-record.so)
LIBRARY_SOURCES := $(if $(LIBRARY),$(wildcard src/preload/*.c))
LIBRARY_OBJECTS := $(LIBRARY_SOURCES:%.c=$(BUILD)/%.o)
EMBEDDED := assets/colours.tsv assets/meanings.tsv assets/rows.tsv assets/swift-task-names.txt assets/report.css $(wildcard shaders/*)
EXAMPLE := assets/threadpool_info-step5.dat
SHOWN := $(if $(LIBRARY),$(BUILD)/example.lanes,$(EXAMPLE))
SUBMAKE := $(MAKE) --no-print-directory -j$(shell nproc)

.PHONY: all run clean FORCE
.DELETE_ON_ERROR:

all: $(BUILD)/laneview $(LIBRARY)

# What record preloads. It needs only libc, and its calls are bound at once, since a signal handler makes some.
$(BUILD)/liblaneview-record.so: $(LIBRARY_OBJECTS) src/preload/exports.map
	@echo "link $@"
	@$(LINK) -shared -Wl,-z,now,--version-script=src/preload/exports.map -o $@ $(LIBRARY_OBJECTS) -ldl

$(LIBRARY_OBJECTS): LIBRARY_FLAGS := -fPIC -fvisibility=hidden -fasynchronous-unwind-tables -fno-builtin

$(BUILD)/laneview: $(BUILD)/src/main.o $(OBJECTS)
	@echo "link $@"
	@$(LINK) $(PROGRAM_LDFLAGS) -o $@ $^ $(LIBS)

# It has no window, so that it runs on nodes without SDL.
$(BUILD)/laneview-mpi: $(BUILD)/src/mpi/main.o $(WINDOWLESS_OBJECTS)
	@echo "link $@"
	@$(patsubst $(CC),$(MPICC),$(LINK)) -o $@ $^ $(LIBS)

$(BUILD)/src/mpi/main.o: src/mpi/main.c $(BUILD)/flags
	@command -v $(firstword $(MPICC)) >/dev/null || { echo "laneview-mpi needs $(MPICC): load an MPI module, or install libopenmpi-dev" >&2; exit 1; }
	@mkdir -p $(@D)
	@echo "compile $<"
	@$(patsubst $(CC),$(MPICC),$(COMPILE)) $(WARNINGS) $(AS_ERRORS) -MMD -MP -c -o $@ $<

$(BUILD)/src/cli/view-without-window.o: src/cli/view.c $(BUILD)/flags
	@mkdir -p $(@D)
	@$(COMPILE) -UHAVE_GUI $(WARNINGS) $(AS_ERRORS) -MMD -MP -c -o $@ $<

$(BUILD)/src/%.o: src/%.c $(BUILD)/flags
	@mkdir -p $(@D)
	@echo "compile $<"
	@$(COMPILE) $(LIBRARY_FLAGS) $(WARNINGS) $(AS_ERRORS) -MMD -MP -c -o $@ $<

$(BUILD)/assets.o: $(EMBEDDED) scripts/embed $(BUILD)/flags
	@scripts/embed $(EMBEDDED) >$(BUILD)/assets.c
	@$(COMPILE) -c -o $@ $(BUILD)/assets.c

# Changes when the flags do, so that everything is then built again.
$(BUILD)/flags: FORCE
	@pkg-config --exists $(PACKAGES) || { scripts/packages --list $(if $(filter 1,$(GUI)),window,core); exit 1; }
	@mkdir -p $(@D)
	@echo '$(COMPILE) $(LDFLAGS)' | cmp -s - $@ || echo '$(COMPILE) $(LDFLAGS)' >$@

$(BUILD)/example.lanes: assets/example.c FORCE
	$(CC) -O2 -g -pthread -o $(BUILD)/example $<
	$(BUILD)/laneview record -o $@ -- $(BUILD)/example

run:
	@scripts/packages $(if $(filter 1,$(GUI)),window,core)
	@+$(SUBMAKE) all
	@+$(SUBMAKE) $(SHOWN)
	@if [ $(GUI) = 1 ] && [ -n "$$DISPLAY$$WAYLAND_DISPLAY" ]; then $(BUILD)/laneview $(SHOWN); else \
	    $(BUILD)/laneview explain $(SHOWN) && $(BUILD)/laneview render $(SHOWN) -o $(BUILD)/example.png && \
	    echo && echo "There is no display, so the picture is in $(BUILD)/example.png"; fi

clean:
	rm -rf $(BUILD)

-include tests/tests.mk packaging/packaging.mk
-include $(OBJECTS:.o=.d) $(LIBRARY_OBJECTS:.o=.d) $(BUILD)/src/main.d $(BUILD)/src/mpi/main.d $(BUILD)/src/cli/view-without-window.d
