# Installing, and the source and Debian packages.
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man

.PHONY: install uninstall dist deb

# The tools find the libraries from where they themselves are: in the build folder, and once installed.
BIN_TO_LIB := $(shell realpath -sm --relative-to='$(BINDIR)' '$(LIBDIR)')
RUN_PATH ?= -Wl,-rpath,'$$ORIGIN/../lib$(if $(filter-out ../lib,$(BIN_TO_LIB)),:$$ORIGIN/$(BIN_TO_LIB))'
$(PROGRAMS): $(BUILD)/library-path
$(BUILD)/library-path: FORCE
	@mkdir -p $(@D); echo '$(BIN_TO_LIB)' | cmp -s - $@ || echo '$(BIN_TO_LIB)' > $@
# In a chroot without /proc, the loader cannot tell where a program is.
ifeq ($(wildcard /proc/self/exe),)
export LD_ORIGIN_PATH := $(abspath $(BUILD))/bin
endif

FOLDER_NAMES := BINDIR LIBDIR INCLUDEDIR DATADIR MANDIR
INSTALL_SETTINGS = $(foreach name,BUILD VERSION ABI TOOLS,$(name)='$($(name))') \
	STATIC_LIBS="$$($(PKG_CONFIG) --static --libs $(LIB_PACKAGES)) -lmeshoptimizer -lstdc++ -lm"
INSTALLER = $(INSTALL_SETTINGS) $(foreach name,DESTDIR PREFIX $(FOLDER_NAMES),$(name)='$($(name))') sh packaging/install.sh
# For an installation of the build's own, whatever folders the user has chosen: $(call install_under,DESTDIR,PREFIX).
install_under = env $(FOLDER_NAMES:%=-u %) $(INSTALL_SETTINGS) DESTDIR='$(1)' PREFIX='$(2)' sh packaging/install.sh install

install: all ## install under PREFIX (/usr/local), within DESTDIR if that is set
	@$(INSTALLER) install

uninstall: ## remove what `make install` put there
	@$(INSTALLER) uninstall

dist: ## the source tarball, in the build folder
	@sh packaging/dist.sh qskin-$(VERSION) $(BUILD)

deb: all ## a Debian package, in the build folder
	@rm -rf $(BUILD)/deb
	@$(call install_under,$(BUILD)/deb/debian/qskin,/usr)
	@sh packaging/deb.sh $(VERSION) $(BUILD)
