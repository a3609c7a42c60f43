package com.example.shop;

import org.springframework.data.jpa.repository.JpaRepository;

interface Products extends JpaRepository<Shop.Product, Long> {}
