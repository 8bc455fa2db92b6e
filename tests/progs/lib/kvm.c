// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <fcntl.h>
#include <linux/kvm.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "kvm.h"

int kvm_call(int fd, unsigned long request, void *argument)
{
	int result = ioctl(fd, request, argument);

	if (result < 0)
		err(1, "KVM ioctl %#lx", _IOC_NR(request));
	return result;
}

int create_vm(void)
{
	int vm, kvm = open("/dev/kvm", O_RDWR | O_CLOEXEC);

	if (kvm < 0)
		err(1, "/dev/kvm");
	vm = kvm_call(kvm, KVM_CREATE_VM, NULL);
	close(kvm);
	return vm;
}

/* A real-mode guest that counts ECX down and halts. */
int create_guest(void)
{
	static const uint8_t code[] = {
		0x66, 0x49,	/* 1: dec %ecx */
		0x75, 0xfc,	/* jnz 1b */
		0xf4,		/* hlt */
	};
	static uint8_t memory[GUEST_MEMORY]
		__attribute__((__aligned__(GUEST_MEMORY)));
	struct kvm_userspace_memory_region region = {
		.memory_size = sizeof(memory),
		.userspace_addr = (uintptr_t)memory,
	};
	int vm = create_vm();
	struct kvm_sregs sregs;
	int vcpu;

	memcpy(memory, code, sizeof(code));
	kvm_call(vm, KVM_SET_USER_MEMORY_REGION, &region);
	vcpu = kvm_call(vm, KVM_CREATE_VCPU, NULL);
	kvm_call(vcpu, KVM_GET_SREGS, &sregs);
	sregs.cs.base = 0;
	sregs.cs.selector = 0;
	kvm_call(vcpu, KVM_SET_SREGS, &sregs);
	return vcpu;
}

void run_guest(int vcpu, uint64_t instructions)
{
	struct kvm_regs regs = { .rcx = instructions / 2, .rflags = 2 };

	kvm_call(vcpu, KVM_SET_REGS, &regs);
	kvm_call(vcpu, KVM_RUN, NULL);
}
