# make install, uninstall, deb and dist. The program has its shaders and tables built in.

PREFIX ?= /usr/local
SHARE = $(DESTDIR)$(PREFIX)/share

# Each entry is a source, a colon, and its place under share/.
SHARED_FILES := packaging/laneview.1:man/man1/laneview.1 packaging/laneview.bash:bash-completion/completions/laneview \
                $(foreach file,README.md CHANGELOG.md $(wildcard docs/*),$(file):doc/laneview/$(file)) \
                $(EXAMPLE):doc/laneview/$(EXAMPLE)
WINDOW_FILES := packaging/laneview.desktop:applications/laneview.desktop \
                packaging/laneview.svg:icons/hicolor/scalable/apps/laneview.svg

# The optional program is installed if it has been built.
PROGRAMS := $(BUILD)/laneview $(wildcard $(BUILD)/laneview-mpi)
OTHER_NAMES := man/man1/laneview-mpi.1 bash-completion/completions/laneview-mpi

.PHONY: install uninstall deb dist

install: $(PROGRAMS) $(LIBRARY)
	install -D -m 755 -t "$(DESTDIR)$(PREFIX)/bin" $(PROGRAMS)
	$(if $(LIBRARY),install -D -m 644 -t "$(DESTDIR)$(PREFIX)/lib/laneview" $(LIBRARY))
	@set -e; for entry in $(SHARED_FILES) $(if $(filter 1,$(GUI)),$(WINDOW_FILES)); do \
	    install -D -m 644 "$${entry%:*}" "$(SHARE)/$${entry#*:}"; done
	@set -e; for name in $(OTHER_NAMES); do ln -sf "laneview$${name##*-mpi}" "$(SHARE)/$$name"; done

uninstall:
	rm -f "$(DESTDIR)$(PREFIX)/bin/laneview" "$(DESTDIR)$(PREFIX)/bin/laneview-mpi"
	@for entry in $(SHARED_FILES) $(WINDOW_FILES) $(OTHER_NAMES); do rm -f "$(SHARE)/$${entry#*:}"; done
	rm -rf "$(SHARE)/doc/laneview" "$(DESTDIR)$(PREFIX)/lib/laneview"

deb: $(BUILD)/laneview $(LIBRARY) $(if $(shell command -v $(firstword $(MPICC))),$(BUILD)/laneview-mpi)
	rm -rf $(BUILD)/deb
	@+$(MAKE) --no-print-directory install DESTDIR=$(BUILD)/deb/root PREFIX=/usr
	packaging/make-deb $(BUILD) $(VERSION)

dist:
	@mkdir -p $(BUILD)
	tar -czf $(BUILD)/laneview-$(VERSION).tar.gz --owner=0 --group=0 --sort=name --exclude=__pycache__ \
	    --transform 's,^,laneview-$(VERSION)/,' Makefile README.md CHANGELOG.md .ci .clang-format .clang-tidy assets docs packaging \
	    scripts shaders src tests
