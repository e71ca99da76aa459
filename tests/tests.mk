# make test, lint, bench, fuzz, kit and check-machine. Each instrumented build has a folder of its own under $(BUILD).

SANITIZE := -O1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
# The sanitised program is started thousands of times, and these save two fifths of each start. Clang needs only the first.
QUICK_START = -no-pie $(if $(findstring clang,$(shell $(CC) --version)),,-static-libasan -static-libubsan)
UNIT_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/unit/*.c))
CORE_OBJECTS := $(filter-out $(BUILD)/src/app/% $(BUILD)/src/cli/view.o $(BUILD)/src/cli/cli.o,$(OBJECTS))
TOOLS := $(BUILD)/generate $(if $(filter 1,$(OTF2)),$(BUILD)/generate_otf2)
C_FILES = $(shell find assets src tests -name '*.[ch]')
CHECKED_SOURCES = $(SOURCES) $(LIBRARY_SOURCES) src/main.c src/mpi/main.c
TIDY_FILES = assets/example.c $(filter-out $(if $(filter 1,$(OTF2)),,%otf2.c),$(wildcard tests/*/*.c tests/*/*/*.c))
# The analyser's default budget for each function would take most of CI's ten minutes.
TIDY_FLAGS := -fno-caret-diagnostics -Xclang -analyzer-config -Xclang max-nodes=20000
MPI_INCLUDES = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags-only-I mpi-c))
STRICT_BUILD ?= $(BUILD)/strict
SIZE ?= quick
FUZZ_SECONDS ?= 300
RESULTS ?= $(BUILD)/machine-check

.PHONY: test test-programs lint format bench fuzz kit check-machine

test:
	@scripts/packages $(if $(filter 1,$(GUI)),window,core) test
	@+$(SUBMAKE) test-programs
	@python3 -B tests/run.py $(BUILD) $(ONLY)

# The sanitisers would shadow a builder's whole reserve at every load.
test-programs: all $(TOOLS) $(if $(filter 1,$(GUI)),$(BUILD)/check-machine) $(BUILD)/laneview-mpi
	@+$(MAKE) BUILD=$(BUILD)/asan GUI=0 CFLAGS='-g1 -DRESERVE_BYTES=1' INSTRUMENT='$(SANITIZE)' PROGRAM_LDFLAGS='$(QUICK_START)' \
	    $(BUILD)/asan/unit $(BUILD)/asan/laneview $(BUILD)/asan/laneview-mpi
	@$(if $(LIBRARY),cp $(LIBRARY) $(BUILD)/asan/)
	@+$(MAKE) BUILD=$(BUILD)/tsan GUI=0 OTF2=0 CFLAGS='-g1 -DRESERVE_BYTES=1' INSTRUMENT=-fsanitize=thread $(BUILD)/tsan/unit

# The wrappers let a test make the Nth allocation fail.
$(BUILD)/unit: $(UNIT_OBJECTS) $(CORE_OBJECTS)
	@$(LINK) -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc -o $@ $^ $(LIBS) -lcmocka

$(BUILD)/tests/%.o: tests/%.c $(BUILD)/flags
	@mkdir -p $(@D)
	@$(COMPILE) -Wall -MMD -MP -c -o $@ $<

$(BUILD)/generate: $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/bench/generate/*.c))
	@$(LINK) -o $@ $^ $(LIBS)

$(BUILD)/generate_otf2: $(BUILD)/tests/bench/generate_otf2.o
	@$(LINK) -o $@ $^ $(LIBS)

$(BUILD)/generate_packed: $(BUILD)/tests/bench/generate_packed.o $(CORE_OBJECTS)
	@$(LINK) -o $@ $^ $(LIBS)

$(BUILD)/frames: $(BUILD)/tests/bench/frames.o $(BUILD)/tests/bench/tour.o $(OBJECTS)
	@$(LINK) -o $@ $^ $(LIBS)

bench:
	@+$(SUBMAKE) all $(TOOLS) $(BUILD)/generate_packed $(BUILD)/frames $(if $(shell command -v $(MPICC)),$(BUILD)/laneview-mpi)
	@xvfb-run -a -s '-screen 0 1920x1080x24' python3 -B tests/bench/bench.py $(BUILD) $(SIZE) $(ONLY)

$(BUILD)/check-machine: $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/machine/*.c)) $(BUILD)/tests/bench/tour.o $(OBJECTS)
	@$(LINK) -o $@ $^ $(LIBS)

kit:
	@scripts/packages window kit
	@+$(SUBMAKE) all $(TOOLS) $(BUILD)/check-machine
	@tests/machine/make-kit $(BUILD)

# A machine that cannot build runs the kit that was brought along.
check-machine:
	@+if pkg-config --exists $(PACKAGES) 2>/dev/null || [ ! -e $(BUILD)/kit/run ]; then $(MAKE) --no-print-directory kit; fi
	@sh $(BUILD)/kit/run $(RESULTS)

$(BUILD)/fuzzer: $(BUILD)/tests/fuzz/fuzzer.o $(BUILD)/tests/unit/exercise.o $(CORE_OBJECTS)
	@$(LINK) -fsanitize=fuzzer -o $@ $^ $(LIBS)

# Tracing comparisons helps to guess magic values but halves the speed, so only the parsers have it.
GUIDE = -fsanitize=fuzzer-no-link $(if $(filter src/read/% src/cli/% %/units.c,$<),,-fno-sanitize-coverage=trace-cmp)

fuzz:
	@+$(SUBMAKE) BUILD=$(BUILD)/fuzz GUI=0 OTF2=0 CC=clang CPPFLAGS='-DRESERVE_BYTES=1 -DIGNORE_CHECKSUMS' \
	    INSTRUMENT='$(SANITIZE) $$(GUIDE)' $(BUILD)/fuzz/fuzzer
	@+$(SUBMAKE) all
	@tests/fuzz/run $(BUILD)/fuzz $(FUZZ_SECONDS) $(ONLY)

format:
	@clang-format -i $(C_FILES)

# Strict warnings are errors here, with both compilers, and never in a user's build. Clang's come from clang-tidy's parse.
lint:
	@clang-format --dry-run --Werror $(C_FILES)
	scripts/check-layers
	shellcheck .ci/run scripts/embed scripts/packages packaging/make-deb packaging/laneview.bash tests/fuzz/run \
	    tests/hosts tests/machine/make-kit tests/machine/run
	mypy --strict --cache-dir=$(BUILD)/mypy tests/bench/bench.py tests/bench/relay.py tests/run.py scripts/check-layers
	@+$(SUBMAKE) BUILD=$(STRICT_BUILD) AS_ERRORS=-Werror all $(STRICT_BUILD)/laneview-mpi >/dev/null
	@{ printf '%s --checks=clang-diagnostic-* $(addprefix --extra-arg=,$(WARNINGS))\n' $(CHECKED_SOURCES); printf '%s\n' $(TIDY_FILES); } | \
	    xargs -L 1 -P $(shell nproc) sh -c 'clang-tidy --quiet "$$0" "$$@" -- $(LANGUAGE) $(MPI_INCLUDES) $(TIDY_FLAGS)'

-include $(wildcard $(BUILD)/tests/*/*.d $(BUILD)/tests/*/*/*.d)
